"""Quizzes, as other people's parsers read them."""

import html
import json
import re
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest
import torch
from pyslet.qtiv1.item import Item
from pyslet.qtiv1.xml import QTIDocument

from attnlab.course.lessons.reading import shipped_lessons
from attnlab.courseware.questions import TOLERANCE, numerical_groups
from support import ROOT, cli

NASTY = r"a = {b} ~c #d: \n -> <e> & // ####"
CHOICES = ["%50% [plain]", NASTY, "=x"]
ASKED = sum(bool(step.question) for lesson in shipped_lessons().values() for step in lesson.steps)


@pytest.fixture
def own(tmp_path):
    listed = f"{CHOICES[0]} | *{CHOICES[1]} | {CHOICES[2]}"
    text = f"# A/b\n## ::x::\nAsk: {NASTY}\n$CATEGORY: y\nChoices: {listed}\nReveal: {NASTY}\n"
    text += "## Why\nAsk: So?\nReveal: So."
    (tmp_path / "own.md").write_text(text, encoding="utf-8")
    return tmp_path / "own.md"


def words(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def read_gift(path):
    code = "console.log(JSON.stringify(require('gift-pegjs').parse(require('fs').readFileSync(0, 'utf8'))))"
    parsed = subprocess.run(["node", "-e", code], input=path.read_bytes(), cwd=ROOT, capture_output=True, check=True)
    return [each for each in json.loads(parsed.stdout) if each["type"] != "Category"]


def items_of(parts):
    return [item for each in parts for item in ([each] if isinstance(each, Item) else items_of(each.SectionItemMixin))]


def read_qti(path):
    archive, items = zipfile.ZipFile(path), []
    for file in ElementTree.fromstring(archive.read("imsmanifest.xml")).iterfind(".//{*}file"):
        (document := QTIDocument()).read(src=archive.read(file.get("href")))
        items += items_of(document.root.Assessment.SectionMixin)
    return items


def inside(element, name):
    children = [each for each in element.get_children() if not isinstance(each, str)]
    return [found for each in children for found in ([each] if each.xmlname == name else inside(each, name))]


@pytest.mark.slow  # it needs Node.js
def test_gift_keeps_every_question_and_a_users_text(own, tmp_path):
    cli("quiz", "--format", "gift", "--variants", 2, "--output", tmp_path / "all.txt")
    assert len(read_gift(tmp_path / "all.txt")) == ASKED + 8
    cli("quiz", "--format", "GIFT", "--lesson", own, "--variants", 1, "--seed", 5, "--output", tmp_path / "own.txt")
    choice, essay, number, *_others = read_gift(tmp_path / "own.txt")
    assert (choice["title"], essay["type"]) == ("1. ::x::", "Essay")
    assert words(choice["stem"]["text"]) == f"::x::{NASTY}$CATEGORY: y"
    assert [(words(each["text"]["text"]), each["isCorrect"]) for each in choice["choices"]] == [
        (each, each == NASTY) for each in CHOICES
    ]
    assert words(choice["globalFeedback"]["text"]) == NASTY
    right = next(numerical_groups(1, 5)).questions[0].number
    assert (number["choices"]["number"], number["choices"]["range"]) == (right, TOLERANCE)


def test_qti_keeps_every_question_and_a_users_text(own, tmp_path):
    cli("quiz", "--format", "qti", "--variants", 2, "--output", tmp_path / "all.zip")
    assert len(read_qti(tmp_path / "all.zip")) == ASKED + 8
    cli("quiz", "--format", "qti", "--lesson", own, "--variants", 1, "--seed", 5, "--output", tmp_path / "own.zip")
    choice, _essay, number, *_others = read_qti(tmp_path / "own.zip")
    assert [words(each.get_value()) for each in inside(choice, "mattext")] == [
        f"::x::{NASTY}$CATEGORY: y",
        *CHOICES,
        NASTY,
    ]
    assert inside(choice, "varequal")[0].get_value() == inside(choice, "response_label")[1].ident
    right = next(numerical_groups(1, 5)).questions[0].number
    bounds = [float(inside(number, each)[0].get_value()) for each in ("vargte", "varlte")]
    assert bounds == pytest.approx([right - TOLERANCE, right + TOLERANCE])


@pytest.mark.parametrize("seed", range(3))
def test_a_numerical_answer_follows_from_its_questions_own_text(seed):
    for group in numerical_groups(8, seed):
        assert len({each.text for each in group.questions}) == 8
        for question in group.questions:
            cells = [float(each.replace("−", "-")) for each in re.findall(r"<td[^>]*>(.*?)</td>", question.text)]
            x, *matrices = (each.view(-1, 2) for each in torch.tensor(cells).split([6, 4, 4, 4]))
            (q, k, v), asked = (x @ each for each in matrices), question.text.partition("√d_k) V.")[2]
            places = ["ABC".index(each) for each in re.findall(r"\b([ABC])(?:'s| give|\?)", asked)]
            attend = torch.nn.functional.scaled_dot_product_attention
            if column := re.search(r"number (\d)", asked):
                right = attend(q, k, v, is_causal="mask" in asked)[places[0], int(column[1]) - 1]
            else:
                right = (q @ k.T / 2**0.5 if "score" in asked else attend(q, k, torch.eye(3)))[*places]
            assert question.number == pytest.approx(float(right), abs=1e-4)


def test_without_a_seed_no_one_else_gets_the_same_numbers(tmp_path):
    for name in "ab":
        cli("quiz", "--format", "gift", "--lesson", "why", "--output", tmp_path / f"{name}.txt")
    assert (tmp_path / "a.txt").read_bytes() != (tmp_path / "b.txt").read_bytes()


def test_each_masked_question_hides_a_key_and_mixes_two_different_values():
    for question in list(numerical_groups(10, 1))[-1].questions:
        assert "of B's output" in question.text
        assert question.number != round(question.number) or "0.5 ×" in question.feedback
