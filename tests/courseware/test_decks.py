"""A lesson as slides."""

import pytest
from pptx import Presentation

import attnlab
from addresses import findings
from support import FIXTURES, cli


def texts(slide):
    return "\n".join(each.text_frame.text for each in slide.shapes if each.has_text_frame)


def test_each_beat_is_a_slide_with_its_figure_notes_and_link(tmp_path):
    cli(
        "slides",
        FIXTURES / "v3/lesson.md",
        "--output",
        tmp_path / "a.pptx",
        "--site",
        "https://example.org/lab/index.html",
    )
    deck = Presentation(tmp_path / "a.pptx")
    _title, slide, _page, asking, answer = deck.slides
    assert slide.notes_slide.notes_text_frame.text == "Speak slowly."
    assert answer.notes_slide.notes_text_frame.text == "One key takes nearly everything."
    [finding] = findings("scaling", d_k=4)
    assert [(finding in texts(each), "✓" in texts(each)) for each in (asking, answer)] == [(False, False), (True, True)]
    before, after = ([each.image.blob for each in one.shapes if hasattr(each, "image")][-1] for one in (asking, answer))
    assert len(before) < len(after)  # the same chart, without its data
    assert [each.target_ref for each in answer.part.rels.values() if each.is_external] == [
        "https://example.org/lab/scaling.html?d_k=4"
    ]
    assert all(each.top + each.height <= deck.slide_height for one in deck.slides for each in one.shapes)


def test_a_step_whose_model_is_missing_keeps_its_slides(tmp_path):
    (tmp_path / "a.md").write_text("# T\n## S\nOpen: heads?model=hf:a/b\nAsk: <a>\nReveal: b", encoding="utf-8")
    assert "attnlab fetch" in cli("slides", tmp_path / "a.md", "--output", tmp_path / "a.pptx").stderr
    assert "<a>" in texts(Presentation(tmp_path / "a.pptx").slides[2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["atention"], "Did you mean 'attention'"), (["why", "--site", "javascript:a"], "whole address")],
)
def test_a_mistake_is_named(arguments, message, tmp_path):
    with pytest.raises(attnlab.LabError, match=message):
        cli("slides", *arguments, "--output", tmp_path / "a.pptx")
