"""Views in a notebook, and their stills."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import attnlab
from addresses import findings
from attnlab.topics import pages
from support import ROOT, executed


def test_it_gives_the_pages_findings_and_numbers_and_follows_its_controls(en_de):
    view, sent = attnlab.show("heads", text="A dog runs.", layer=np.int64(2), head=0), []
    assert view.findings == findings("heads", text="A dog runs.", layer=2, head=0)
    (head,) = view.numbers["large_head"]
    np.testing.assert_allclose(head["z"], en_de.trace("A dog runs.").attention("cross")[2, 0], atol=1e-3)
    assert head["x"][:2] == ["A", "dog"]
    view._answer(SimpleNamespace(send=sent.append), {"event": ["set", "layer", "1"]}, [])
    assert json.loads(sent[0]["frame"])["held"]["layer"] == view.settings["layer"] == "1"
    assert view.findings == findings("heads", text="A dog runs.", layer=1, head=0)
    with pytest.raises(attnlab.LabError, match="Did you mean 'd_k'"):
        attnlab.show("scaling", dk=64)


def test_it_saves_each_kind_of_file_and_so_does_a_patching(tmp_path, en_de):
    view, patched = (
        attnlab.show("scaling", d_k=64),
        attnlab.patch(en_de, "The dog is sleeping.", "The cat is sleeping.", "Der", "Die"),
    )
    starts = {"html": b"<!doctype", "svg": b"<?xml", "pdf": b"%PDF", "png": b"\x89PNG"}
    for thing, extension in [*((view, each) for each in starts), (patched, "png")]:
        thing.save(path := tmp_path / f"{type(thing).__name__}.{extension}")
        assert path.read_bytes().startswith(starts[extension])
    patched.save(tmp_path / "patched.csv")
    effect = np.loadtxt(tmp_path / "patched.csv", delimiter=",", skiprows=1, usecols=3, encoding="utf-8-sig")
    np.testing.assert_allclose(effect, patched.effect.ravel(), atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(set(pages()) - {"descendants"}))
def test_every_page_has_a_still(page):
    view = attnlab.show(page)
    still = view._repr_html_()
    assert "<img" in still or (not view.figures and len(still) > 500)
    assert len(view.figures) == len(view.numbers)


def test_a_trace_draws_itself_and_its_text_stays_text(en_de):
    drawn = en_de.trace("</script><b>x")._repr_html_()
    assert drawn.count("<img") == drawn.count("<iframe") == 3
    assert "<b>x" not in drawn.replace("<p><b>", "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("your-own-gpt", "not scaled by 1/√d_k"),
        ("your-own-attention", "sees position"),
        ("find-a-circuit", "Off: none. [('b'"),
    ],
)
def test_a_notebook_runs_and_keeps_its_pictures(name, said):
    outputs = executed(ROOT / f"docs/notebooks/{name}.ipynb")
    assert any(said in str(each if isinstance(each, str) else each.get("text/plain")) for each in outputs)
    assert "<img" in str(outputs)
