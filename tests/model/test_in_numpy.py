"""The NumPy pass and the plain BPE, against PyTorch and SentencePiece."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import attnlab
from attnlab.analysis.interventions import with_temperature, without_causal_mask, without_residuals
from attnlab.data.encoded import padded
from attnlab.data.vocabulary import Vocabulary
from attnlab.decoding.hypotheses import Forced
from attnlab.model.in_numpy import OTHER_PARTS, NumpyTransformer, lacking_parts
from attnlab.model.probe import Probe
from attnlab.saved.model_files import read_tokenizer
from attnlab.storage import bundled
from attnlab.subjects.numpy_model import numpy_model
from attnlab.trace import SITE_NAMES
from attnlab.views.models import Models
from support import VARIANTS, named, random_model

GPT = {"architecture": "decoder-only", "task": "continue", "positions": "rope", "connection": "pre-norm"}
RUNNABLE = [{}, GPT, {"d_k": 5, "d_v": 3, "positions": "rope"}]
RUNNABLE += [{part: each} for part, choices in OTHER_PARTS.items() for each in choices if part != "architecture"]
TOKENIZERS = {
    name: read_tokenizer(bundled("pretrained") / name / "tokenizer.model")
    for name in ("en-de", "en-zh", "small-gpt", "shakespeare")
}


def plain(tokenizer):
    return Vocabulary(tokenizer.pieces, tokenizer.scores, tokenizer.leading_space)


PLAIN = {name: plain(each) for name, each in TOKENIZERS.items()}


def weights_of(network):
    return {name: each.numpy() for name, each in network.state_dict().items()}


def twin(model):
    return numpy_model(model.name, model.config, weights_of(model.network), plain(model.tokenizer), model.words)


@pytest.mark.parametrize("variant", RUNNABLE, ids=named)
def test_every_site_equals_pytorchs(variant):
    network, ours, theirs = random_model(**variant), Probe(SITE_NAMES), Probe(SITE_NAMES)
    source, target = padded([[3], [3]] if variant is GPT else [[5, 6, 7, 3], [8, 3]]), np.array([[2, 9, 4], [2, 5, 5]])
    assert not lacking_parts(network.config)
    NumpyTransformer(network.config, weights_of(network))(source, target, ours)
    with torch.no_grad():
        network(torch.tensor(source), torch.tensor(target), theirs)
    assert ours.recorded.keys() == theirs.recorded.keys()
    for site, expected in theirs.recorded.items():
        assert ours.recorded[site].dtype == expected.numpy().dtype, site
        np.testing.assert_allclose(
            np.broadcast_to(ours.recorded[site], expected.shape), expected, atol=2e-5, err_msg=site
        )


@pytest.mark.parametrize("variant", RUNNABLE, ids=named)
def test_the_cache_changes_nothing(variant):
    network = NumpyTransformer((model := random_model(**variant)).config, weights_of(model))
    source, target = np.array([[5, 6, 3]]), np.array([[2, 9, 4, 7]])
    state = network.encode(source)
    stepped = [network.logits(network.decode(each, state)) for each in np.split(target, [2, 3], axis=1)]
    np.testing.assert_allclose(np.concatenate(stepped, axis=1), network(source, target), atol=2e-5)


@pytest.mark.parametrize("variant", [each for each in VARIANTS if each not in RUNNABLE], ids=named)
def test_any_other_part_is_named(variant):
    named_parts = {each.partition(" ")[0] for each in lacking_parts(random_model(**variant).config)}
    assert named_parts
    assert named_parts <= variant.keys()


@pytest.mark.parametrize("name", ["en-de", "en-zh", "small-gpt"])
def test_a_shipped_model_writes_the_same(name):
    opened = Models().open(name)
    ours, theirs = twin(opened.subject), opened.subject
    assert ours.parts == theirs.parts
    for text in [*opened.small_corpus()[:5], "A 猫猫 sleeps."]:
        assert ours.output(text) == theirs.output(text)
        mine, expected = ours.trace(text), theirs.trace(text)
        assert (mine.target_tokens, mine.notes) == (expected.target_tokens, expected.notes)
        for kind in expected.kinds:
            np.testing.assert_allclose(mine.attention(kind), expected.attention(kind), atol=1e-4)


def test_edits_forcing_and_losses_agree(en_de):
    def results(model):
        edited = with_temperature(model, 25), without_residuals(model, "encoder", 3), without_causal_mask(model)
        outputs = [each.translate(["A dog runs.", "Hi."]) for each in (*edited, model.ablated([("cross", 1, 3)]))]
        forced = model.watched("A dog runs.", 3, 0.6, Forced([50], lambda token: token % 2), lambda _turn: None)
        return outputs, forced.tokens, round(model.loss([model.example("A dog.", "Ein Hund.")]), 3)

    assert results(twin(en_de)) == results(en_de)


def test_samples_agree():
    model = attnlab.load("small-gpt", "cpu")
    assert twin(model).generate("The cat", 20, seed=3) == model.generate("The cat", 20, seed=3)


@pytest.mark.parametrize("name", TOKENIZERS)
@settings(max_examples=200)
@given(data=st.data())
def test_plain_bpe_equals_sentencepiece(name, data):
    ours, theirs = PLAIN[name], TOKENIZERS[name]
    ids = st.integers(0, len(theirs) - 1)
    part = st.one_of(ids.map(theirs.pieces.__getitem__), st.text(max_size=3), st.text("0177 aEs猫", max_size=8))
    text, written = "".join(data.draw(st.lists(part, max_size=12))), data.draw(st.lists(ids, max_size=8))
    assert (ours.encode(text), ours.labels(text)) == (theirs.encode(text), theirs.labels(text))
    assert ours.decode(written) == theirs.decode(written)
