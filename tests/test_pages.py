"""Every view of every page runs, for odd sentences and odd models too. How they draw is tested in a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from attnlab.analysis.blocks import BLOCKS
from support import ROOT, SMALL_RUN, cli, sets

WITH_A_MODEL = [
    *(("figure_1", {"block": block}) for block in BLOCKS),
    *(
        ("heads", {"view": view, "attention": kind})
        for view in ("grid", "inside", "bertviz")
        for kind in ("cross", "decoder")
    ),
    *((page, {"level": "model"}) for page in ("scaling", "positions", "residuals", "schedule")),
    *(("masks", {"level": level}) for level in ("batch", "forcing", "future")),
]
WITHOUT = [
    *((page, {"level": "race"}) for page in ("scaling", "positions", "masks", "residuals", "schedule")),
    *(
        ("positions", {"level": level, "d_model": size, "length": 10})
        for level in ("encoding", "shift")
        for size in (8, 512)
    ),
    *(("train", {"task": task}) for task in ("copy", "sort", "addition", "dates", "en-de-quick")),
    ("scaling", {"d_k": 1}),
    ("residuals", {"depth": 0}),
    ("schedule", {"rates_of": "recorded/reverse"}),
    ("schedule", {"level": "smoothing", "smoothing": 0.0}),
    ("runs", {}),
]


def opened(page, **query):
    app = AppTest.from_file(ROOT / ("app/main.py" if page == "figure_1" else f"pages/{page}.py"), default_timeout=60)
    app.query_params.update({key: str(value) for key, value in query.items()})
    app.run()
    assert not app.exception, (page, query, app.exception)
    return app


@pytest.mark.parametrize(("page", "query"), WITH_A_MODEL + WITHOUT)
def test_a_view_opens_without_an_error(page, query):
    app = opened(page, **query)
    assert app.title[0].value.endswith("?") and not app.error


def test_the_chinese_model_works_in_every_view_and_knows_every_character_there():
    for page, query in WITH_A_MODEL:
        app = opened(page, model="en-zh", **query)
        assert not app.error and not any("never saw" in each.value for each in app.info), (page, query)


def test_the_smallest_model_and_the_shortest_text_work_in_every_view(tmp_path):
    parts = sets(model_heads=1, model_d_model=3, model_connection="pre-norm", model_decoder_mask="none", train_steps=1)
    cli("train", *SMALL_RUN, *parts, "--out", tmp_path / "run")
    for page, query in WITH_A_MODEL:
        errors = [each.value for each in opened(page, model=tmp_path / "run", text="?", target="<", **query).error]
        assert not errors or "no later word" in errors[0]


@pytest.mark.parametrize("temperature", ["0", "-1", "abc", "nan", "2,5", "true"])
def test_a_bad_temperature_is_named(temperature):
    assert "must be a number" in opened("scaling", level="model", temperature=temperature).error[0].value
