"""Play's scenes are data, and every number in them is the model's."""

import json
import re

import numpy as np
import pytest
import torch

import attnlab
from addresses import played
from attnlab import Site, i18n
from attnlab.config import ModelConfig
from attnlab.course.lessons.reading import parse_lesson
from attnlab.subjects.translator import Translator
from attnlab.topics import Topic, build
from attnlab.topics.play.journey import Journey
from attnlab.topics.play.tour import tour_html, tour_of
from attnlab.topics.play.training_step import training_step
from attnlab.views.blocks import Notice, Player
from support import VARIANTS, cli, named, random_model

TEXT = "The girl has read the red book."
SITES = ("embedding", "positions", "q", "k", "v", "logits")


@pytest.fixture(scope="module")
def tour():
    return played(text=TEXT)


def lanes(tour, scene, shot=-1):
    return {lane.name: lane for lane in tour.scenes[scene].shots[shot].lanes}


def assert_drawable(tour):
    """What the browser takes for granted."""
    json.loads(tour.as_json())
    blocks = {block["id"] for stack in tour.figure for block in stack}
    for scene in tour.scenes.values():
        assert scene.caption
        assert scene.shots
        assert "{" not in scene.caption + scene.note
        for shot in scene.shots:
            assert blocks.issuperset(shot.blocks)
            assert len({each.name for each in shot.lanes}) == len(shot.lanes)
            for lane in shot.lanes:
                count = len(tour.rows[lane.row].labels)
                assert len(getattr(lane, "values", range(count))) == count
                assert len(lane.tips) in (0, count)
                for weights in getattr(lane, "weights", {}).values():
                    assert np.shape(weights) == (count, len(tour.rows[lane.giver].labels))
                    sums = np.sum(weights, axis=1)
                    assert lane.threads or np.allclose(sums[sums > 0], 1, atol=0.02)


def test_the_story_is_whole_and_takes_about_two_minutes(tour):
    assert_drawable(tour)
    story = "start pieces vectors positions need roles matrices scores weights values everyone heads equation sum"
    story += " feed_forward layers decoder mask cross guess loop done wrong error better"
    assert [each for each in tour.scenes if each in story.split()] == story.split()
    encore = sum(tour.scenes[each].shots[0].seconds for each in ("wrong", "error", "better"))
    assert 100 < sum(shot.seconds for each in tour.scenes.values() for shot in each.shots) - encore < 120
    assert not re.search("[√Σ·]|d_k|softmax", " ".join(each.caption for each in tour.scenes.values()))


def test_scores_weights_and_the_mix_follow_from_q_k_and_v(tour, en_de):
    settings, trace = tour.scenes["values"].deeper.settings, en_de.trace(TEXT, record=SITES)
    q, k, v = (trace[Site("encoder", settings["layer"], "self", name)][settings["head"]] for name in "qkv")
    asker, scores = tour.scenes["values"].shots[0].focus, q @ k.T / 48**0.5
    weights = torch.tensor(scores).softmax(dim=1).numpy()
    np.testing.assert_allclose(lanes(tour, "scores")["numbers"].values, scores, atol=0.006)
    poured = lanes(tour, "values")
    np.testing.assert_allclose(
        poured[f"attention{settings['layer']}"].weights[str(settings["head"])], weights, atol=6e-4
    )
    np.testing.assert_allclose(poured["mix"].values, weights @ np.array(poured["value"].values), atol=0.011)
    np.testing.assert_allclose(poured["value"].values, v[:, :12] / abs(v[:, :12]).max(), atol=0.006)
    best = weights[asker].argmax()
    assert best != asker
    assert f"“{trace.source_tokens[best][1:]}” gets {weights[asker, best]:.0%}" in tour.scenes["weights"].caption


@pytest.mark.parametrize(
    ("scene", "shot", "names"), [("positions", -1, "vector position input"), ("sum", 0, "input gathered sum")]
)
def test_a_sum_looks_like_one(tour, scene, shot, names):
    first, second, total = (np.array(lanes(tour, scene, shot)[name].values) for name in names.split())
    np.testing.assert_allclose(first + second, total, atol=0.016)


def test_the_bars_are_the_probabilities_and_the_future_gets_nothing(tour, en_de):
    trace, column = en_de.trace(TEXT, record=SITES), tour.scenes["guess"].shots[0].focus
    chances = torch.tensor(trace[Site("decoder", None, None, "logits")][column - 1]).softmax(dim=0)
    np.testing.assert_allclose(lanes(tour, "guess")["bars"].chances, chances.topk(5).values, atol=6e-4)
    assert set(lanes(tour, "mask")["own"].texts[column][column:]) == {"0%"}
    crossing = lanes(tour, "start")["cross"].weights["mean"]
    np.testing.assert_allclose(crossing[1:], trace.attention("cross")[-1].mean(axis=0), atol=6e-4)


def test_a_caption_says_why_wherever_the_search_passed_over_the_tallest_bar(en_de):
    texts = [
        f"{who} {what} it {when}."
        for who in ("We", "They")
        for what in ("missed", "got")
        for when in ("again", "wrong", "late")
    ]
    differing = [text for text in texts if en_de.translate([text]) != en_de.translate([text], beam=1)]
    assert differing
    for text in differing[:3]:
        scenes = tour_of(en_de, text).scenes
        looping = [
            (name, shot) for name, scene in scenes.items() for shot in scene.shots if name[:4] in ("loop", "beam")
        ]
        assert all(name.startswith("beam") == (shot.lanes[-1].chosen > 0) for name, shot in looping)
        bars = scenes["beam"].shots[0].lanes[-1]
        assert f"takes “{bars.pieces[bars.chosen]}”" in scenes["beam"].caption


def test_the_training_step_is_one_of_sgd_and_leaves_the_model_alone(en_de):
    before = {name: each.clone() for name, each in en_de.network.state_dict().items()}
    trace = en_de.trace("A dog runs.", "Ein Hund eilt.", record=["logits"])
    journey, oracle = Journey(trace, len(trace.next_ids)), attnlab.load("en-de", "cpu").network.requires_grad_()
    step = training_step(en_de, journey, 3)
    inputs, right = [torch.tensor([each]) for each in (trace.source_ids, trace.target_ids)], trace.next_ids[2]
    torch.nn.functional.cross_entropy(oracle(*inputs)[0, 2], torch.tensor(right)).backward()
    torch.optim.SGD(oracle.parameters(), step.rate).step()
    np.testing.assert_allclose(step.after, oracle(*inputs)[0, 2].softmax(dim=0).detach(), atol=1e-4)
    assert step.after[right] > journey.chances(3)[right]
    assert all(torch.equal(each, before[name]) for name, each in en_de.network.state_dict().items())
    assert not any(each.grad is not None for each in en_de.network.parameters())


def test_the_encore_raises_a_bar_that_was_too_low(tour):
    before, after = (lanes(tour, scene)["bars"] for scene in ("wrong", "better"))
    assert before.chances[before.chosen] < min(0.5, after.chances[after.chosen])
    assert after.before == before.chances


def test_every_link_opens_what_it_names(tour):
    for pointer in {str(scene.deeper): scene.deeper for scene in tour.scenes.values()}.values():
        sentence = {"text": TEXT} if "text" in Topic(pointer.page).controls() else {}
        assert build(pointer.page, sentence | pointer.settings)


@pytest.mark.parametrize("variant", [each for each in VARIANTS if ModelConfig(**each).is_transformer], ids=named)
def test_any_transformer_that_a_user_can_train_has_a_tour(variant, finished_run):
    tokenizer = attnlab.load(finished_run, "cpu").tokenizer
    model = Translator("run", random_model(vocab_size=len(tokenizer), **variant), tokenizer)
    model.search = lambda sources, _beam: sources  # an untrained one would never stop
    assert_drawable(tour_of(model, "3 1 4"))


@pytest.mark.parametrize(
    ("model", "text"), [("en-zh", "I like tea."), ("shakespeare", "To be"), ("en-de", "a"), ("en-de", "猫?")]
)
def test_other_models_and_odd_texts(model, text):
    assert_drawable(found := played(model=model, text=text))
    assert ("cross" in found.scenes) == (len(found.figure) == 2) == (model != "shakespeare")


@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_a_hub_decoder_writes_its_greedy_text(tiny_hub, family):
    model = attnlab.load(tiny_hub(family), "cpu")
    assert_drawable(tour_of(model, "the dog runs"))
    journey = Journey.of(model, "the dog runs")
    ids = model.network.generate(torch.tensor([journey.read_ids]), max_new_tokens=8, do_sample=False, eos_token_id=None)
    assert [*journey.trace.target_ids, journey.trace.next_ids[-1]] == ids[0].tolist()


def test_the_matrices_are_the_heads_own_and_the_equation_is_made_of_the_earlier_cards(tour, en_de):
    there, products = tour.scenes["values"].deeper.settings, lanes(tour, "matrices")
    attention, first = en_de.network.encoder[there["layer"]].self_attention.sublayer, 48 * there["head"]
    for name, linear in {"query": attention.w_q, "key": attention.w_k, "value": attention.w_v}.items():
        corner = linear.weight.detach()[first : first + 12, :12].T
        np.testing.assert_allclose(products[name].matrix, corner / corner.abs().max(), atol=0.006)
        assert lanes(tour, "equation")[name].values == lanes(tour, "roles")[name].values
    np.testing.assert_allclose(
        lanes(tour, "equation")["weights"].values, lanes(tour, "weights")["numbers"].values, atol=0.006
    )
    assert "√d_k" in tour.scenes["equation"].note
    assert tour.scenes["heads"].caption.startswith("4 heads ")


def test_no_scene_uses_a_term_before_the_one_that_explains_it(tour):
    said = {name: f"{scene.caption} {scene.note}" for name, scene in tour.scenes.items()}
    for term, explaining in {
        "token": "pieces",
        "query": "roles",
        "softmax": "weights",
        "head": "everyone",
        "layer": "layers",
    }.items():
        assert next(name for name, text in said.items() if re.search(rf"\b{term}", text)) == explaining
    assert not re.search(r"\bpieces\b", " ".join(said.values()))


def test_a_long_text_gets_a_message():
    blocks = build("play", {"text": "The dog runs. " * 10})
    assert next(each.text for each in blocks if isinstance(each, Notice)).startswith("This text has 41 tokens")
    assert not any(isinstance(each, Player) for each in blocks)


def test_the_saved_file_is_small_and_a_text_stays_text(tmp_path, en_de, monkeypatch):
    cli(
        "tour",
        "My old friend and his two little dogs walk to the big green park near the river every single day.",
        "--output",
        tmp_path / "a.html",
    )
    assert (tmp_path / "a.html").stat().st_size < 2_000_000
    page = tour_html(tour_of(en_de, "</script><b>{a}"))
    assert page.count("</script>") == 1
    assert "<b>" not in page
    with pytest.raises(attnlab.LabError, match=r"end in \.html"):
        cli("tour", "a", "--output", tmp_path / "a.png")
    monkeypatch.setattr(i18n, "_source", lambda: "zh")
    assert all(re.search("[\u4e00-\u9fff]", each.caption) for each in tour_of(en_de, "A dog.").scenes.values())


def test_in_a_lesson_the_bare_address_is_play_only_with_a_scene():
    for address, page in {
        "/": "figure_1",
        "/?text=a": "figure_1",
        "/?text=a&scene=mask": "play",
        "play": "play",
    }.items():
        assert parse_lesson(["# A", "## B", f"Open: {address}", "Ask: c", "Reveal: d"], "a").steps[0].page == page


@pytest.mark.parametrize("text", ["The cat sleeps on the sofa.", "A dog runs.", "My sister drinks cold milk."])
def test_the_head_that_explains_attention_is_not_flat(en_de, text):
    journey = Journey.of(en_de, text)
    layer, head, asker = journey.asking
    row = journey.pairs("weights", layer)[head, asker]
    assert row.max() >= 0.4
    assert row.argmax() != asker
