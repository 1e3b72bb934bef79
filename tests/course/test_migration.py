"""Stored lessons that hold addresses which have moved since."""

import pytest

from attnlab.course import lessons
from attnlab.course.lessons.reading import parse_lesson, read_lesson
from attnlab.topics import check_lesson
from support import FIXTURES


def step(address):
    lesson = parse_lesson(["# T", "## S", f"Open: {address}", "Ask: a", "Reveal: b"], "old.md")
    check_lesson(lesson, "old.md")
    return lesson.steps[0]


@pytest.mark.parametrize(
    ("old", "today"),
    [
        ("/?block=encoder-embedding", "figure_1?block=encoder-embedding"),
        ("compare?model=en-zh", "heads?model=en-zh&view=compare"),
        ("words?stage=norms&padding=4", "residuals?level=norms&padding=4"),
        ("words?stage=context&sense=light", "words?stage=context&sense=light&slide=all"),
        ("descendants?rank_by=change", "descendants?rank_by=change&slide=all"),
        ("descendants?habit=induction&figure=1", "descendants?habit=induction&figure=1"),
        ("cost?cost=table1&longest=4096", "cost?cost=table1&longest=4096&timed=here"),
        ("claims?claims=races", "claims?claims=all"),
        ("next_word?model=shakespeare&text=To be", "next_word?writer=shakespeare&prompt=To be"),
        ("heads?view=corpus&swap=true", "heads?view=corpus&sentences_source=2&sentences_target=1"),
        ("train?level=", "train"),
    ],
)
def test_an_old_address_opens_todays_view(old, today):
    assert step(old).address(False) == (step(today).page, step(today).settings)


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_released_lesson_has_only_known_settings(version):
    lesson = read_lesson(FIXTURES / version / "lesson.md")
    check_lesson(lesson, "lesson.md")
    assert lesson.steps


@pytest.mark.parametrize("name", lessons.SHIPPED)
def test_our_lessons_hold_todays_addresses(name):
    check_lesson(lesson := read_lesson(lessons.shipped_path(name)), name)
    assert not lesson.remarks
    for each in (step for step in lesson.steps if step.page):
        assert each.address(True) == (each.page, each.view(True))
