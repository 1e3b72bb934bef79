"""`edits=`, the next pieces, and chat."""

import numpy as np
import pytest
import torch
import transformers as hf

import attnlab
from attnlab import LabError, Site, at_position
from attnlab.decoding.hypotheses import FREE
from attnlab.decoding.sampling import Sampling
from attnlab.subjects.translator import Translator
from support import cli, random_model

TEXT = "the dog runs past a bank"
TEMPLATE = "{% for turn in messages %}<s>{{ turn.role }}: {{ turn.content }}{% endfor %} you:"


@pytest.fixture(params=["shakespeare", "gpt2", "llama"])
def writer(request, tiny_hub):
    return attnlab.load(request.param if request.param == "shakespeare" else tiny_hub(request.param), "cpu")


def loud(tensor):
    return 30 * torch.cos(torch.arange(tensor.size(-1), dtype=tensor.dtype))


@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_next_tokens_are_those_of_transformers(tiny_hub, family):
    model, stock = (
        attnlab.load(tiny_hub(family), "cpu"),
        hf.AutoModelForCausalLM.from_pretrained(tiny_hub(family), dtype=torch.float32),
    )
    best = stock(**model.tokenizer(TEXT, return_tensors="pt")).logits[0, -1].softmax(dim=0).topk(4)
    pieces, chances = zip(*model.next_tokens(TEXT, top=4), strict=True)
    assert list(pieces) == list(map(model.token, best.indices.tolist()))
    np.testing.assert_allclose(chances, best.values.detach(), atol=1e-5)


def test_a_space_at_the_end_counts_and_all_pieces_add_up():
    model = attnlab.load("shakespeare", "cpu")
    assert model.next_tokens("To be, or not to")[0][0] == "▁" != model.next_tokens("To be, or not to ")[0][0]
    assert sum(chance for _piece, chance in model.next_tokens("To", top=1000)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("kind", "name"), [(None, "state"), ("self", "v"), ("self", "head_output"), ("feed_forward", "hidden")]
)
@pytest.mark.parametrize("ahead", [-1, 2])
def test_one_position_is_the_same_under_the_cache_as_in_whole_passes(writer, kind, name, ahead):
    trace = writer.prompted(TEXT)
    edited = writer.with_edits({Site("decoder", 0, kind, name): at_position(len(trace.target_ids) + ahead, loud)})
    prompt = trace.target_ids[int(writer.name == "shakespeare") :]
    written = edited.continued(prompt, 6, Sampling(0))
    assert written != writer.continued(prompt, 6, Sampling(0))
    assert (
        edited.retrace(writer.extended(trace, written), ["logits"])[Site("decoder", None, None, "logits")][-7:-1]
        .argmax(axis=1)
        .tolist()
        == written
    )


@pytest.mark.parametrize("model", ["encoder-decoder", "decoder-only", "t5", "bart"])
@pytest.mark.parametrize(("kind", "name"), [(None, "state"), ("self", "k"), (None, "embedding")])
def test_and_under_a_beam(model, kind, name, tiny_hub, finished_run):
    tokenizer = attnlab.load(finished_run, "cpu").tokenizer
    own = model in ("encoder-decoder", "decoder-only")
    subject = (
        Translator("", random_model(vocab_size=len(tokenizer), architecture=model), tokenizer)
        if own
        else attnlab.load(tiny_hub(model), "cpu")
    )
    position = 1 + 3 * (model == "decoder-only")
    edited = subject.with_edits(
        {Site("decoder", None if name == "embedding" else 0, kind, name): at_position(position, loud)}
    )
    turns, plain = [], []
    for each, seen in ((edited, turns), (subject, plain)):
        each.watched("1 2 3", 3, 0.6, FREE, seen.append)
    turn = turns[2]
    for prefix, tokens, totals in zip(turn.prefixes, turn.tokens, turn.totals, strict=True):
        whole = edited.reading("1 2 3", [*prefix[1:].tolist(), int(tokens[0])])
        logs = edited.forward(whole, edited.probe())[0].log_softmax(dim=1)
        expected = sum(logs[at, each] for at, each in enumerate(whole.next_ids[:-1]))
        assert totals[0] == pytest.approx(expected.item(), abs=1e-3)
    assert not np.allclose(turn.totals, plain[2].totals)


def test_a_vector_from_one_trace_carries_a_word_into_another_translation(en_de):
    site = Site("encoder", None, None, "embedding")
    cat = en_de.trace("The cat is sleeping.", record=[site])[site][1]
    edits = {site: at_position(1, lambda _own: cat)}
    expected = en_de.translate(["The cat is sleeping."])
    assert (
        en_de.translate(["The dog is sleeping."], edits=edits) == expected != en_de.translate(["The dog is sleeping."])
    )
    assert [en_de.trace("The dog is sleeping.", edits=edits).target] == expected


def test_an_edit_of_the_logits_acts_while_writing_and_one_in_place_harms_nothing(writer):
    def only_piece_9(logits):
        logits[..., 9] += 100
        return logits

    edits, before = {Site("decoder", None, None, "logits"): only_piece_9}, writer.generate(TEXT, 3)
    assert writer.generate(TEXT, 3, edits=edits) == TEXT + writer.spelled([9] * 3)
    assert writer.next_tokens(TEXT, 1, edits=edits) == [(writer.token(9), 1.0)]
    assert writer.generate(TEXT, 3) == before


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda x: None, r"got the shape \[1, 3, 96\] and returned NoneType"),
        (lambda x: x[..., :5], r"returned \[1, 3, 5\]"),
        (0, "must be a function"),
        (lambda x: x / 0, "NaN or infinity"),
        (at_position(9, torch.zeros_like), "positions 0 to 2"),
    ],
)
def test_a_bad_edit_is_named(edit, message):
    with pytest.raises(LabError, match=message):
        attnlab.load("shakespeare", "cpu").next_tokens("To", edits={Site("decoder", 0, None, "state"): edit})


def test_a_position_that_is_never_reached_is_refused(en_de, writer):
    with pytest.raises(LabError, match="positions 0 to 4"):
        en_de.translate(["A dog runs.", ""], edits={Site("encoder", 0, None, "state"): at_position(40, loud)})
    with pytest.raises(LabError, match="position 40"):
        writer.generate("a", 5, edits={Site("decoder", 0, None, "state"): at_position(40, loud)})


def test_chat_applies_the_template_once_and_returns_the_answer_alone(tiny_hub, tmp_path):
    tokenizer = hf.AutoTokenizer.from_pretrained(tiny_hub("llama"), chat_template=TEMPLATE)
    stock = hf.AutoModelForCausalLM.from_pretrained(tiny_hub("llama"), dtype=torch.float32)
    for each in (tokenizer, stock):
        each.save_pretrained(tmp_path)
    asked = tokenizer.apply_chat_template([{"role": "user", "content": TEXT}], return_tensors="pt", return_dict=True)
    ids = stock.generate(**asked, max_new_tokens=8, do_sample=False)[0, asked["input_ids"].size(1) :]
    expected = tokenizer.decode(ids, skip_special_tokens=True).strip()
    assert attnlab.load(tmp_path, "cpu").chat(TEXT, 8) == expected
    assert cli("generate", TEXT, "--chat", "--tokens", 8, "--model", tmp_path).stdout_bytes.decode().strip() == expected
    for model in ("shakespeare", tiny_hub("gpt2")):
        with pytest.raises(LabError, match="no chat template"):
            attnlab.load(model, "cpu").chat("Why?")


def test_samples_in_one_batch_are_those_drawn_alone(tiny_hub):
    model, samplings = attnlab.load(tiny_hub("llama"), "cpu"), [Sampling(seed=seed) for seed in range(4)]
    *_steps, together = model.samples([5, 6, 7], 5, samplings)
    assert together == [model.continued([5, 6, 7], 5, each) for each in samplings]
