"""The Chinese catalogue and lessons follow the English ones."""

import hashlib
import re

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from attnlab import i18n
from attnlab.course import lessons
from attnlab.course.exercises import notebook
from attnlab.course.lessons.reading import read_lesson
from support import ROOT


def test_no_entry_is_missing_or_stale_and_each_keeps_its_fields():
    with (i18n.LOCALES / "zh.po").open("rb") as file:
        entries = {each.id: each.string for each in read_po(file) if each.id and each.string and not each.fuzzy}
    used = {each[2] for folder in ("core", "pages", "app") for each in extract_from_dir(ROOT / folder)}
    assert {"missing": used - set(entries), "stale": set(entries) - used} == {"missing": set(), "stale": set()}
    for english, chinese in entries.items():
        texts = (english[-1], chinese[0]) if isinstance(english, tuple) else (english, chinese)
        first, second = (set(re.findall(r"\{[\w-][^{}]*\}|</?\w+>|\*\*", each)) for each in texts)
        assert first == second, english
        assert re.search(r"\{(\{|--|\w+\.)", texts[0]) or i18n._(texts[0]) == texts[0]


@pytest.mark.parametrize("name", lessons.SHIPPED)
def test_a_lesson_is_translated_from_todays_english_and_opens_the_same_views(name):
    paths = [lessons.FOLDER / code / f"{name}.md" for code in ("en", "zh")]
    source, translation = (each.read_text(encoding="utf-8") for each in paths)
    assert f"at {hashlib.sha256(source.encode()).hexdigest()[:12]} -->" in translation.partition("\n")[0]
    english, chinese = map(read_lesson, paths)
    views = [
        [(step.page, step.settings, step.changes, len(step.choices), step.right) for step in each.steps]
        for each in (english, chinese)
    ]
    assert views[0] == views[1]
    assert len(english.exercises) == len(chinese.exercises) > 0


@pytest.mark.parametrize("name", ["lab", "assignment", "teacher"])
def test_a_notebook_is_translated_from_todays_english(name):
    source, translation = ((notebook.FOLDER / code / f"{name}.md").read_text(encoding="utf-8") for code in ("en", "zh"))
    assert f"at {hashlib.sha256(source.encode()).hexdigest()[:12]} -->" in translation.partition("\n")[0]


@pytest.mark.parametrize(("code", "text"), [("zh-CN", "掩码"), ("../en", "Masks")])
def test_a_language_code_is_reduced_to_one_that_we_have(monkeypatch, code, text):
    monkeypatch.setattr(i18n, "_source", lambda: code)
    assert i18n._("Masks") == text
