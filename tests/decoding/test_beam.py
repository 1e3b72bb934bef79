import itertools
import math
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import attnlab
from attnlab.config import BOS, EOS, PAD, UNK, ModelConfig
from attnlab.data.batching import pad
from attnlab.decoding.beam import beam_search
from attnlab.decoding.hypotheses import FREE
from attnlab.decoding.plain_beam import plain_beam_search
from attnlab.decoding.search import output_limits, search
from attnlab.decoding.shared_steps import Shortcut
from attnlab.decoding.top import top
from support import environment, random_model


def shortcut_of(model):
    return Shortcut(model.config, lambda: {name: each.numpy() for name, each in model.state_dict().items()})


def graph_search(model, source, beam, alpha, extra_tokens):
    shortcut = shortcut_of(model)
    assert shortcut.is_open
    limits = output_limits(model.config, source.numpy(), extra_tokens, FREE)
    return search(shortcut.steps(source.numpy()), limits, beam, alpha)


def exhaustive(model, source, longest, alpha):
    scored = []
    for length in range(1, longest + 1):
        for tokens in itertools.product(range(4, model.config.vocab_size), repeat=length):
            steps = model(torch.tensor([source]), torch.tensor([[BOS, *tokens]]))[0].log_softmax(-1)
            total = sum(steps[index, token].item() for index, token in enumerate([*tokens, EOS]))
            scored.append((total / ((5 + length + 1) / 6) ** alpha, list(tokens)))
    return max(scored)


@pytest.mark.parametrize(("seed", "alpha"), list(itertools.product(range(3), [0.0, 0.6, 4.0])))
@pytest.mark.parametrize("form", [beam_search, graph_search])
def test_a_wide_beam_equals_exhaustive_search(seed, alpha, form):
    model, sources = random_model(seed, vocab_size=7, layers=1), [[4, 5, EOS], [6, EOS]]
    found = form(model, pad(sources, "cpu"), beam=200, alpha=alpha, extra_tokens=2)
    for source, hypothesis in zip(sources, found, strict=True):
        score, tokens = exhaustive(model, source, len(source) + 1, alpha)
        assert (hypothesis.tokens, hypothesis.score) == (tokens, pytest.approx(score, abs=1e-4))


@pytest.mark.parametrize("text", ["A dog runs.", "I know that you want to buy a house.", "zzz qqq"])
def test_beam_one_is_greedy(en_de, text):
    source, tokens = torch.tensor([[*en_de.tokenizer.encode(text), EOS]]), [BOS]
    while tokens[-1] != EOS and len(tokens) < source.size(1) + 50:
        logits = en_de.network(source, torch.tensor([tokens]))[0, -1]
        logits[[PAD, UNK, BOS] + [EOS] * (len(tokens) == 1)] = -math.inf
        tokens.append(int(logits.argmax()))
    assert beam_search(en_de.network, source, beam=1)[0].tokens == [each for each in tokens[1:] if each != EOS]


@given(
    st.integers(0, 99),
    st.sampled_from(
        [
            {},
            {"scoring": "dot"},
            {"positions": "none"},
            {"d_model": 15, "heads": 3, "d_k": 4, "d_v": 4},
            {"d_v": 3},
            {"connection": "pre-norm"},
            {"connection": "no-residual"},
            {"feed_forward": "gelu"},
        ]
    ),
    st.lists(st.lists(st.integers(4, 12), min_size=1, max_size=9), min_size=1, max_size=20),
    st.integers(1, 16),
    st.sampled_from([0.6, 2.5]),
)
def test_the_search_on_graphs_equals_the_plain_one(seed, changes, sources, beam, alpha):
    model, source = random_model(seed, **changes), pad([[*each, EOS] for each in sources], "cpu")
    plain, fast = (each(model, source, beam, alpha, extra_tokens=5) for each in (beam_search, graph_search))
    assert [each.score for each in fast] == pytest.approx([each.score for each in plain], abs=1e-3)


@pytest.mark.slow
def test_the_search_on_graphs_equals_the_plain_one_on_real_and_on_very_long_sentences(en_de):
    texts = ["Hi.", "We are very tired today.", "A man in a red shirt sleeps. " * 40, "Where is it?"]
    source = pad([[*en_de.tokenizer.encode(text), EOS] for text in texts], "cpu")
    assert en_de.translate(texts) == [
        en_de.tokenizer.decode(each.tokens) for each in beam_search(en_de.network, source)
    ]


@pytest.mark.parametrize(
    "changes",
    [
        {"decoder_mask": "none"},
        {"architecture": "decoder-only"},
        {"positions": "rope"},
        {"norm": "rms"},
        {"kv_heads": 1},
        {"scoring": "bilinear"},
    ],
)
def test_other_parts_take_no_shortcut(changes):
    assert not shortcut_of(random_model(**changes)).is_open


def test_a_change_to_the_weights_takes_effect_after_the_graphs_were_recorded():
    model = attnlab.load("multi30k-en-de", "cpu")
    before, copy = model.translate(["A dog runs."]), model.private_copy()
    for each in (copy.network, model.module):
        each.decoder[0].cross_attention.sublayer.w_o.weight.data.mul_(-3)
    assert before != model.translate(["A dog runs."]) == copy.translate(["A dog runs."])


def test_batches_that_the_cores_share_come_back_in_order(en_de, monkeypatch):
    texts = [f"{'Yes. ' * (count % 3)}I have {count} cats." * bool(count) for count in range(12)]
    alone = [en_de.translate([text])[0] for text in texts]
    monkeypatch.setattr("attnlab.subjects.own_translator.SHARED_TOKENS", 100)
    monkeypatch.setattr("attnlab.subjects.own_translator.thread_count", lambda: 3)
    assert en_de.translate(texts) == alone


def test_a_short_command_needs_no_pytorch_and_leaves_no_telemetry(tmp_path, en_de):
    code = "import sys, atexit, attnlab.cli.main as cli; atexit.register(lambda: print(*sys.modules)); cli.main()"
    usual = {
        key: each for key, each in environment().items() if not key.startswith(("ORT_", "XDG_", "CI", "ATTNLAB_DEV"))
    }
    command = [sys.executable, "-c", code, "translate", "A dog runs."]
    done = subprocess.run(command, env=usual | {"HOME": str(tmp_path)}, capture_output=True, text=True, check=True)
    translation, modules = done.stdout.splitlines()
    assert [translation] == en_de.translate(["A dog runs."])
    assert {"torch", "onnxruntime"} & set(modules.split()) == {"onnxruntime"}
    assert not list(tmp_path.iterdir())  # ONNX Runtime would store an id of the device


@given(st.integers(1, 40), st.integers(5, 3000), st.integers(1, 5))
def test_top_equals_topk(rows, columns, k):
    scores = torch.randn(rows, columns, generator=torch.Generator().manual_seed(columns))
    scores[0, -1] = 9
    torch.testing.assert_close(tuple(top(scores, k)), tuple(scores.topk(k)), rtol=0, atol=0)


class Chain:
    """A model whose next token depends only on its last."""

    config = ModelConfig()

    def __init__(self, transitions):
        self.table = torch.full((9, 9), 1e-9)
        for (token, following), probability in transitions.items():
            self.table[token, following] = probability

    def encode(self, source, probe):
        return SimpleNamespace(reorder=lambda rows: None)

    def decode(self, tokens, state, probe):
        return tokens

    def logits(self, tokens, probe):
        return self.table[tokens].log()


def test_a_longer_hypothesis_wins_although_a_shorter_one_ended_first():
    model = Chain({(BOS, 4): 1, (4, EOS): 0.52, (4, 5): 0.48, (5, 6): 1, (6, 7): 1, (7, EOS): 1})
    source = torch.tensor([[4, EOS]])
    assert beam_search(model, source, beam=2)[0].tokens == [4, 5, 6, 7]
    assert beam_search(model, source, beam=2, alpha=0)[0].tokens == [4]


def test_an_output_ends_fifty_tokens_past_its_own_input():
    found = beam_search(Chain({(BOS, 4): 1, (4, 4): 1}), pad([[4, EOS], [4, 4, 4, EOS]], "cpu"), beam=1)
    assert [len(each.tokens) for each in found] == [51, 53]


@given(st.integers(0, 99), st.integers(1, 5), st.sampled_from([0.0, 0.6, 2.0]))
def test_the_plain_search_that_students_are_shown_equals_the_fast_one(seed, beam, alpha):
    model, source = random_model(seed, layers=1), [4 + seed % 9, 5, EOS]
    [fast] = graph_search(model, pad([source], "cpu"), beam, alpha, extra_tokens=3)
    assert plain_beam_search(model, source, beam, alpha, longest=len(source) + 3) == fast.tokens
