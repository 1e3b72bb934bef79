"""Slides, notes, formulas and pictures in a lesson; writing one back as text; and the shipped questions."""

import re
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import attnlab
from attnlab.course.lessons import Item, Lesson, Step
from attnlab.course.lessons.drafting import Draft, revealing
from attnlab.course.lessons.items import items_html, mathml
from attnlab.course.lessons.reading import lesson_from, read_lesson, shipped_lessons, uploaded_lesson
from attnlab.course.lessons.writing import lesson_text
from attnlab.site.document import lesson_file
from rendering import opened
from support import FIXTURES, cli

LECTURE = FIXTURES / "v3/lesson.md"


def one_step(*lines):
    return lesson_from("\n".join(["# T", "## S", *lines]).encode(), "a.md")


def test_a_slide_and_a_page_alone_have_one_beat_and_a_question_two():
    slide, page, question = (lesson := read_lesson(LECTURE)).steps
    assert lesson.beats == [0, 2, 4, 5, 6]
    assert [each.kind for each in slide.items] == ["text", "text", "formula", "picture"]
    assert (slide.page, slide.notes, slide.items[-1].description) == ("", "Speak slowly.", "A red dot")
    assert (page.veiled, question.veiled) == (False, True)
    assert (question.shown(False), question.shown(True)[0].value) == ([], r"\sqrt{d_k}")


def test_lines_of_an_older_answer_stay_its_text():
    more = ["Picture: a triangle", "Formula: F = ma", "Note: $5 and $6", "- **x**"]
    [step] = one_step("Open: scaling", "Ask: a", "Reveal: b", *more).steps
    assert (step.explanation.split("\n"), step.items, step.notes) == (["b", *more], (), "")


@pytest.mark.parametrize(
    ("line", "meant"),
    [("Thenn: d_k=8", "Then:"), ("Chioces: a | *b", "Choices:"), ("Choices: a | b", "*No"), ("Note: x", "Notes:")],
)
def test_a_misspelt_keyword_stays_text_and_gets_a_remark(line, meant, tmp_path):
    (path := tmp_path / "a.md").write_text(f"# T\n## S\nOpen: scaling\nAsk: a\n{line}\nReveal: b", encoding="utf-8")
    assert read_lesson(path).steps[0].question == f"a\n{line}"
    assert re.search(f"a.md, line 5: .*Did you mean.*{re.escape(meant)}", cli("lesson", path).stderr)


def test_a_picture_comes_only_from_the_lessons_folder_or_its_upload(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    for each in (tmp_path, folder):
        Image.new("RGB", (2, 2)).save(each / "Plot.jpg")
    (path := folder / "a.md").write_text("# T\n## S\nPicture: Plot.jpg", encoding="utf-8")
    files = {"a.md": path.read_bytes(), "plot.JPG": (folder / "Plot.jpg").read_bytes()}
    assert uploaded_lesson(files)[0] == read_lesson(path)
    assert read_lesson(path).steps[0].items[0].value.startswith("data:image/jpeg;base64,")
    path.write_text("# T\n## S\nPicture: ../Plot.jpg", encoding="utf-8")
    with pytest.raises(attnlab.LabError, match=r"line 3.*is missing"):
        read_lesson(path)


def test_neither_a_formula_nor_a_line_becomes_html():
    html = mathml(r"\text{<img src=x>} \href{javascript:a}{b} \style{c}{d} < \alpha") + items_html(
        [Item("text", "<i>")]
    )
    assert not re.search('<img|href=|style="c|<i>', html)
    assert "&#x003B1;" in html


def test_the_notes_reach_the_lecturer_and_not_the_offline_file():
    assert any("Ask the class" in each.value for each in opened("lessons", lesson="why").text)
    assert not opened("lessons", lesson="why", present="true").text
    page = lesson_file(read_lesson(LECTURE)).decode()
    assert "Attention is a weighted mean." in page
    assert "Speak slowly" not in page


PARTS = [
    "Ask: a",
    "# b",
    "## Exercises",
    "---",
    "<!-- c -->",
    "*d",
    "Notes:",
    "1. e",
    "é",
    "Formula: $x$",
    "f #",
    "&=%",
]
LINE = st.lists(st.sampled_from(PARTS), min_size=1, max_size=2).map(" ".join)
TEXT = st.lists(LINE, min_size=1, max_size=3).map("\n".join)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(LINE, TEXT, LINE, st.booleans())
def test_any_lesson_reads_back_as_it_was_written(line, text, other, whole):
    step = Step(
        line,
        "heads",
        {"text": other},
        text,
        {"layer": "1"},
        text,
        whole,
        (line, other),
        (1,),
        (Item("text", other),),
        text,
    )
    lesson = Lesson(line, other, [step, Step("Exercises", items=(Item("text", line),))], [text, other])
    assert lesson_from(lesson_text(lesson).encode(), "a") == lesson


def test_a_form_changes_only_what_was_changed_in_it():
    for lesson in (read_lesson(LECTURE), *shipped_lessons().values()):
        assert [Draft.of(each).applied_to(each) for each in lesson.steps] == lesson.steps
        assert lesson_from(lesson_text(lesson).encode(), "a") == lesson
    with pytest.raises(attnlab.LabError, match="with a star"):
        Draft("T", "", "Q", "a\nb", "R").applied_to(Step(""))


@pytest.mark.parametrize("after", [{}, {"d_k": "8"}, {"slide": "rows"}, {"d_k": "4"}, {"d_k": "4", "slide": "rows"}])
def test_a_revealed_view_is_the_one_that_was_on_screen(after):
    lesson = one_step("Open: scaling?d_k=4", "Ask: a", "Reveal: b")
    text = lesson_text(replace(lesson, steps=[revealing(lesson.steps[0], after)]))
    assert lesson_from(text.encode(), "a").steps[0].view(revealed=True) == after


def test_neither_its_place_nor_its_length_gives_a_right_choice_away():
    asked = [step for lesson in shipped_lessons().values() for step in lesson.steps if step.choices]
    assert min(len(each.choices) for each in asked) == 3
    assert max(Counter(each.right for each in asked).values()) < 0.4 * len(asked)
    assert sum(max(each.choices, key=len) == each.choices[each.right[0]] for each in asked) < 0.45 * len(asked)
