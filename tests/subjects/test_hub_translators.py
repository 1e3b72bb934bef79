"""Hugging Face encoder–decoders under the lab's search, and in Figure 1."""

import numpy as np
import pytest
import torch
import transformers as hf

import attnlab
from addresses import findings
from attnlab.analysis.predictions import token_probabilities
from attnlab.figures.architecture import SITES, blocks_of
from attnlab.subjects.hub.catalogue import T5
from attnlab.topics.decoding.search_tree import SearchTree, forced_pieces
from attnlab.topics.matters.importance import Importance
from rendering import opened
from support import cli

TEXTS = ["the dog runs past a bank", "my house"]
PREFIX = "translate English to German: "
FAMILIES = ["t5", "bart", "pegasus"]


@pytest.fixture(scope="module")
def t5(real_hub):
    return attnlab.load(real_hub(T5), "cpu")


@pytest.mark.parametrize("family", FAMILIES)
def test_greedy_equals_that_of_transformers_and_a_batch_changes_nothing(tiny_hub, family):
    model, stock = attnlab.load(tiny_hub(family), "cpu"), hf.AutoModelForSeq2SeqLM.from_pretrained(tiny_hub(family))
    sources = [model.example(text, text)[0] for text in TEXTS]
    options = {"max_new_tokens": 8, "min_new_tokens": 1, "num_beams": 1, "forced_eos_token_id": None}
    for source, found in zip(sources, model.search(sources, 1), strict=True):
        expected = stock.generate(torch.tensor([source]), **options)[0, 1:].tolist()
        assert [*found, model.specials.end][: len(expected)] == expected
    assert model.search(sources, 3, 4) == [model.search([source], 3, 4)[0] for source in sources]


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_the_tree_is_the_real_search_and_importance_the_rise_in_loss(tiny_hub, family):
    model = attnlab.load(tiny_hub(family), "cpu")
    tree = SearchTree.of(model, TEXTS[0], 3, model.length_penalty)
    assert [model.decode(tree.best.tokens)] == model.translate(TEXTS[:1], 3)
    for node in tree.steps[2]:
        logs = np.log(token_probabilities(model, model.reading(TEXTS[0], node.ids))[:-1])
        assert node.total == pytest.approx(logs.sum(), abs=1e-3)
    traces = [model.trace(*pair) for pair in (TEXTS, TEXTS[::-1])]
    total = sum(-np.log(token_probabilities(model, each)).sum() for each in traces)
    assert model.loss([model.example(*TEXTS), model.example(*TEXTS[::-1])]) == pytest.approx(total, rel=1e-4)
    found = Importance.of(model, [tuple(TEXTS)] * 2, 1)
    whole, without = (
        -np.log(token_probabilities(each, traces[0])).mean() for each in (model, model.ablated(found.heads[-1:]))
    )
    assert found.loss_rises[-1] == pytest.approx(without - whole, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "parts"),
    [
        ("t5", ("relative", True, "rms", True, False, False)),
        ("bart", ("learned", False, "layer", False, True, True)),
        ("pegasus", ("sinusoidal", True, "layer", True, True, False)),
    ],
)
def test_figure_1_has_the_models_own_parts_and_they_add_up(tiny_hub, family, parts):
    model = attnlab.load(tiny_hub(family), "cpu")
    own, trace = model.parts, model.trace(TEXTS[0], TEXTS[1], record=(*SITES, "state", "input"))
    assert (own.positions, own.norm_first, own.norm, own.closing_norm, own.scores_scaled, own.embedding_norm) == parts
    blocks = blocks_of(own)
    inside = sum(
        each.parameters(own) * (model.heads[each.stack][0] if each.kind else 1)
        for each in blocks.values()
        if each.role not in ("embedding", "linear")
    )
    assert inside + model.embedding_table().numel() + own.embedding_norm * 2 * 2 * 16 == own.total
    feed_forward = trace[blocks["encoder-feed-forward"].site(1)]
    assert feed_forward.shape == (len(trace.source_ids), 24)
    after_attention = "input" if own.norm_first else "state"
    norm = blocks["encoder-self-norm" if own.norm_first else "encoder-feed-forward-norm"].site(1)
    np.testing.assert_array_equal(
        trace[norm], trace[attnlab.Site("encoder", 1, "self" if own.norm_first else None, after_attention)]
    )
    for block in {each.role: name for name, each in blocks.items()}.values():
        assert findings("figure_1", model=tiny_hub(family), text="my house", target="a", block=block)


def test_t5_takes_plain_english_and_its_own_prefixes_as_before(t5):
    plain, told = t5.trace("The house is small."), t5.trace(PREFIX + "The house is small.")
    assert plain.target == told.target == "Das Haus ist klein."
    assert plain.source_ids == told.source_ids
    assert plain.source == "The house is small."
    assert plain.source_tokens[:2] == ["▁translate", "▁English"]
    assert t5.translate(["translate English to French: The house is small."]) == ["La maison est petite."]
    for text in ("summarize: a", "Translate English to Romanian: a", "cola sentence: a", "A <extra_id_0> runs."):
        assert t5.prefix_for(text) == ""
    assert t5.prefix_for("Note: it is late.") == PREFIX


def test_t5s_unknown_token_leaves_a_mark_and_a_note(t5, real_hub):
    trace = t5.trace(text := "The public eats apples in Austria.")
    assert trace.target.startswith("Die ⁇ffentlichkeit ")
    assert trace.target.endswith(" in ⁇sterreich.")
    assert "unknown token" in trace.notes[0]
    assert "<unk>" in trace.next_tokens
    printed = cli("translate", text, "--model", real_hub(T5))
    assert printed.stdout.strip() == trace.target
    assert trace.notes[0] in printed.stderr


def test_t5_goes_on_from_a_forced_word_and_shows_its_prefix(t5, real_hub):
    trace = t5.trace(text := "The house is small.")
    forced = [trace.next_ids[0], *forced_pieces(t5, trace, 1, "Gebäude")]
    assert t5.decode(SearchTree.of(t5, text, 4, 0.6, forced).best.tokens) == "Das Gebäude ist klein."
    app = opened("decoding", model=real_hub(T5), text=text)
    assert not app.error
    assert any('class="prefix"' in each.proto.body for each in app.get("html"))
