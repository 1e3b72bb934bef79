"""Every view of every topic, for odd sentences and odd models too. None of this needs Streamlit."""

import pytest

import attnlab
from addresses import BLOCKS, WITH_A_MODEL, WITHOUT, findings, shown, tab_of, visited
from attnlab.course.lessons.reading import parse_lesson
from attnlab.topics import build
from attnlab.views.blocks import Chart, Document, Finding, Html, Notice, Player
from attnlab.views.models import Declined
from support import SMALL_RUN, cli, sets


@pytest.mark.parametrize(("page", "query"), WITH_A_MODEL + WITHOUT)
def test_a_view_has_a_finding_and_something_to_look_at(page, query):
    kinds = set(map(type, build(page, query)))
    assert kinds & {Document, Player} or (Finding in kinds and kinds & {Chart, Html})


@pytest.mark.slow
def test_the_chinese_model_works_in_every_view_and_knows_every_character_there():
    for page, query in WITH_A_MODEL:
        assert not any("never saw" in each.text for each in shown(Notice, page, model="en-zh", **query)), (page, query)


@pytest.mark.slow
def test_the_smallest_model_and_the_shortest_text_work_in_every_view(tmp_path):
    parts = sets(model_heads=1, model_d_model=3, model_connection="pre-norm", model_decoder_mask="none", train_steps=1)
    cli("train", *SMALL_RUN, *parts, "--out", tmp_path / "run")
    for page, query in WITH_A_MODEL:
        try:
            assert visited(page, model=tmp_path / "run", text="?", target="<", **query)
        except attnlab.LabError as error:
            assert "no later word" in str(error)


def declined_views(model, **more):
    """Every view works or says why not. Returns those that said why, as PAGE or PAGE/TAB."""
    declined = set()
    for page, query in WITH_A_MODEL[len(BLOCKS) - 1 :]:
        try:
            kinds = set(map(type, visited(page, model=model, **query, **more)))
        except Declined:
            declined.add(tab_of(page, query))
            continue
        if not kinds & {Finding, Document, Player} and query.get("test") != "importance":  # which offers to measure
            assert Notice in kinds, (page, query)
            declined.add(tab_of(page, query))
    return declined


PAPERS_OWN = {
    *("residuals/residual", "residuals/norms", "masks/batch", "masks/forcing", "masks/future"),
    *(f"{page}/model" for page in ("scaling", "positions", "residuals", "schedule")),
}
OF_LAYERS = {
    "figure_1",
    "play",
    "feed_forward",
    "heads/inside",
    "matters/attribution",
    "matters/lens",
    "decoding/cache",
}
OF_ATTENTION = {"heads/grid", "heads", "heads/bertviz", "matters/switch", "matters/importance", "heads/compare"}
OF_TRANSLATORS = {"matters/importance", "decoding/tree", "decoding/forcing"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parts", "declined"),
    [
        (
            {
                "connection": "pre-norm",
                "norm": "rms",
                "positions": "rope",
                "feed_forward": "swiglu",
                "kv_heads": 1,
                "pattern": "window",
            },
            {"positions/model"},
        ),
        ({"scoring": "additive", "positions": "learned", "feed_forward": "experts"}, {"scaling/model", "feed_forward"}),
        ({"architecture": "decoder-only", "pattern": "linear"}, PAPERS_OWN),
        ({"architecture": "gru-attention"}, PAPERS_OWN | OF_LAYERS),
        ({"architecture": "lstm"}, PAPERS_OWN | OF_LAYERS | OF_ATTENTION),
    ],
    ids=["modern", "additive", "decoder-only", "gru-attention", "lstm"],
)
def test_a_variant_works_in_every_view_that_applies(tmp_path, parts, declined):
    cli(
        "train", *SMALL_RUN, *sets(**{f"model_{key}": value for key, value in parts.items()}), "--out", tmp_path / "run"
    )
    assert declined_views(tmp_path / "run", replacement="1") == declined


@pytest.mark.slow
def test_the_character_model_works_in_every_view_that_applies():
    assert declined_views("shakespeare") == PAPERS_OWN | OF_TRANSLATORS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "declined"),
    [
        ("bert", PAPERS_OWN | OF_TRANSLATORS | {"play", "decoding/sampling", "decoding/cache"}),
        ("llama", PAPERS_OWN | OF_TRANSLATORS | {"decoding/cache"}),
        ("t5", PAPERS_OWN | {"decoding/sampling", "decoding/cache"}),
    ],
)
def test_a_hub_model_works_in_every_view_that_applies(tiny_hub, family, declined):
    assert declined_views(tiny_hub(family), text="the dog runs") == declined


@pytest.mark.parametrize("temperature", ["0", "-1", "abc", "nan", "2,5", "true"])
def test_a_bad_temperature_is_named(temperature):
    with pytest.raises(attnlab.LabError, match="must be a number"):
        findings("scaling", level="model", temperature=temperature)


@pytest.mark.parametrize(
    ("old", "start"),
    [
        ("compare", "Place by place"),
        ("compare?other_model=multi30k-en-de&other_layer=1", "A query's attention"),
        ("words?stage=residual&piece=2", "For “"),
        ("words?stage=norms&padding=4", "In a padded batch"),
        ("claims?claims=races", "“The decoder needs"),
    ],
)
def test_an_old_address_in_a_stored_lesson_opens_its_view(old, start):
    [step] = parse_lesson(["# A", "## B", f"Open: {old}", "Ask: a?", "Reveal: b"], "lesson").steps
    page, settings = step.address(revealed=False)
    assert findings(page, **settings)[0].startswith(start)


def test_an_empty_second_sentence_follows_the_first():
    def keys(**settings):
        charts = shown(Chart, "heads", view="compare", text="The woman sees the dog.", **settings)
        return [list(each.figure["layout"]["xaxis"]["labelalias"].values()) for each in charts]

    first, reordered = keys()
    assert reordered[:2] == ["The", "dog"]
    assert first != reordered
    assert sorted(first) == sorted(reordered)
    assert keys(other_model="en-de") == [first, first]
