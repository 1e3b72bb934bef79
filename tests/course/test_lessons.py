"""Reading a lesson's file, and fetching what the lessons use."""

import json
import re
from unittest import mock
from urllib.parse import parse_qsl

import pytest

import attnlab
from attnlab.course.lessons import reading, shipped_path
from attnlab.course.lessons.reading import lesson_from, parse_lesson, read_lesson
from attnlab.data import downloads
from attnlab.subjects.hub import catalogue, files
from attnlab.topics import build
from attnlab.views.blocks import Chart, Finding, Html
from hub_support import mock_hub
from support import FIXTURES, HUB_HOME, ROOT, cli, process

CLEAN = (FIXTURES / "v1/lesson.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n\n" + CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("Open:", "OPEN :")
        .replace("Ask:", "- **ask:**")
        .replace("Reveal: ", "reveal：")
        .replace("Exercises", "EXERCISES:"),
        CLEAN.replace("scaling?", "http://localhost:8501/Scaling?lang=zh&").replace(
            "Then: ", "Then: http://127.0.0.1:8501/scaling?"
        ),
        CLEAN.replace("1. Run", "- Run").replace("## Wider", "###Wider"),
    ],
)
def test_a_lesson_as_people_type_it(typed, tmp_path):
    (tmp_path / "typed.txt").write_bytes(typed.encode())
    read = json.loads(cli("lesson", tmp_path / "typed.txt").stdout)
    assert read == json.loads(cli("lesson", FIXTURES / "v1/lesson.md").stdout)
    assert read["steps"][0]["settings"] == {"d_k": "4"}


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("# Word order", "Word order", "line 1: A lesson starts"),
        ("## Wider", "# Wider", "line 4: A lesson has one"),
        ("scaling?", "scalling?", "line 5: There is no page 'scalling'"),
        ("d_k=4", "d_k 4", "line 5: Write settings"),
        ("Ask:", "Question:", "line 4: This step needs a line “Ask.*Did you mean “Ask:”"),
        ("Then: d_k", "Then: heads?d_k", "line 7: “Then:” changes"),
        ("Reveal:", "Formula: $\\frac{1$\nReveal:", "line 8: The formula's braces"),
        ("Reveal:", "Picture: gone.png\nReveal:", "line 8: gone.png is missing"),
        ("Reveal:", "Picture: data:image/png;base64,AAAA\nReveal:", "line 8: The picture is not a PNG"),
        ("Then: d_k=512", "Open: heads", "line 7: This step already"),
        ("Reveal: One key takes nearly everything.", "", "line 4: This step needs a line “Reveal"),
        ("8 heads.", "8 heads.\n## More", "line 10: The exercises come last"),
        ("Reveal:", "Choices: a | *\nReveal:", "line 8: Give two to 6"),
        (CLEAN, "", "line 1"),
    ],
)
def test_a_mistake_is_reported_with_its_line(right, wrong, message):
    with pytest.raises(attnlab.LabError, match=f"mine.md, {message}"):
        parse_lesson(CLEAN.replace(right, wrong).split("\n"), "mine.md")


def test_fetch_fills_a_folder_from_a_mirror_that_then_serves_offline(real_data, tiny_hub, tmp_path, monkeypatch):
    names = [files.hub_name(each) for each in catalogue.IN_LESSONS]
    monkeypatch.setenv("HF_HOME", str(tmp_path / "empty"))
    served = dict.fromkeys(names[1:], tiny_hub("gpt2"))
    with mock_hub(served) as (address, fetched):
        monkeypatch.setenv("HF_ENDPOINT", address)
        assert f"Still missing: hf:{names[0]}." in process("fetch", tmp_path / "stick").communicate()[1]
        served[names[0]] = tiny_hub("bert")
        assert process("fetch", tmp_path / "stick").communicate()[0].strip() == str(tmp_path / "stick")
    assert fetched.count("model.safetensors") == len(names)
    monkeypatch.setenv("ATTNLAB_DATA", str((tmp_path / "stick").rename(tmp_path / "copied")))
    assert attnlab.load(catalogue.BERT).trace("the dog").kinds == ["encoder"]
    assert all(downloads.data_file(each).is_relative_to(tmp_path / "copied") for each in downloads.IN_LESSONS)


@pytest.mark.parametrize(
    "line",
    [
        "Choices: *Sharper | Flatter",
        "choices:*Sharper|Flatter|",
        "- **CHOICES:** * Sharper ｜ Flatter",
        "Choices：＊Sharper | Flatter",
    ],
)
def test_choices_as_people_type_them(line):
    step = parse_lesson(CLEAN.replace("Then:", f"{line}\nThen:").split("\n"), "mine.md").steps[0]
    assert (step.choices, step.right, step.question) == (("Sharper", "Flatter"), (0,), "What happens at d_k = 512?")


def test_an_older_lessons_question_that_lists_choices_stays_a_question():
    step = parse_lesson(CLEAN.replace("Then:", "Choices: sharper | flatter\nThen:").split("\n"), "mine.md").steps[0]
    assert step.question.endswith("\nChoices: sharper | flatter")
    assert not step.choices
    assert "choices" not in cli("lesson", FIXTURES / "v1/lesson.md").stdout
    assert json.loads(cli("lesson", FIXTURES / "v2/lesson.md").stdout)["steps"][0]["right"] == [0]


def test_a_plans_link_to_a_lesson_opens_its_first_step():
    links = re.findall(
        r"\(http://localhost:8501/(\w*)\?(lesson=[^)]*)\)", (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    )
    assert len(links) > 3
    for page, query in links:
        settings = dict(parse_qsl(query.removesuffix("&present=true")))
        first = read_lesson(shipped_path(settings.pop("lesson"))).steps[0]
        assert first.address(revealed=False) == (page or "play", settings)


def test_a_question_of_very_many_lines_is_read_with_no_search_for_a_field_in_each():
    text = b"# T" + b" " * 50_000 + b"x\n## S\nOpen: scaling\nReveal: r\nAsk: q\n" + b"a\n" * 400_000
    with mock.patch.object(reading, "get_close_matches", side_effect=AssertionError):
        assert lesson_from(text, "a").steps[0].question.count("\n") == 400_000


@pytest.mark.slow
@pytest.mark.parametrize("name", ["order", "layer", "since", "circuit", "media"])  # a browser walks the others
def test_every_step_opens_a_view_with_just_its_settings(real_hub, monkeypatch, name):
    monkeypatch.setenv("ATTNLAB_HOME", str(HUB_HOME))
    for model in catalogue.IN_LESSONS if name in ("circuit", "media") else ():
        real_hub(model)
    for step in (each for each in read_lesson(shipped_path(name)).steps if each.page not in ("", "play")):
        for revealed in {False, not step.veiled}:
            kinds = set(map(type, build(*step.address(revealed))))
            assert Finding in kinds, step.title
            assert kinds & {Chart, Html}, step.title
