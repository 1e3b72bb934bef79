"""Patching, against plain PyTorch hooks and a published circuit."""

import numpy as np
import pytest
import torch
import transformers as hf

import attnlab
from addresses import findings, shown
from attnlab import LabError
from attnlab.views.blocks import Notice


@pytest.mark.parametrize("by", ["head", "state", "feed_forward"])
def test_each_effect_equals_that_of_a_hook_on_the_stock_model(tiny_hub, by):
    model, stock = attnlab.load(tiny_hub("gpt2"), "cpu"), hf.AutoModelForCausalLM.from_pretrained(tiny_hub("gpt2"))
    texts = "the dog x runs", "the dog q runs"
    found = attnlab.patch(model, *texts, "x", "z", by=by)
    right, wrong = (next(at for at in range(300) if model.token(at) == each) for each in (found.answer, found.foil))

    def difference(text, layer=0, change=lambda x: x):
        block = stock.transformer.h[layer]
        if by == "head":
            hook = block.attn.c_proj.register_forward_pre_hook(lambda _module, inputs: change(inputs[0]))
        else:
            hook = (block if by == "state" else block.mlp).register_forward_hook(lambda _m, _i, output: change(output))
        with hook, torch.no_grad():
            logits = stock(**model.tokenizer(text, return_tensors="pt")).logits[0, -1]
        return float(logits[right] - logits[wrong])

    high, low = map(difference, texts)
    for layer, column in np.ndindex(found.effect.shape):
        kept = []
        difference(texts[0], layer, lambda x, kept=kept: kept.append(x) or x)
        part = (..., slice(4 * column, 4 * column + 4)) if by == "head" else (0, column)

        def patched(x, kept=kept, part=part):
            x[part] = kept[0][part]
            return x

        assert found.effect[layer, column] == pytest.approx(
            (difference(texts[1], layer, patched) - low) / (high - low), abs=2e-3
        )
    assert found.effect.shape == (2, 4 if by == "head" else len(found.tokens))


def test_a_translator_is_scored_on_the_piece_after_its_prefix(en_de):
    texts = "I see a dog.", "I see a cat."
    found = attnlab.patch(en_de, *texts, "einen", "eine", "state", prefix="Ich sehe", kind="decoder")
    chances = dict(en_de.next_tokens(texts[0], top=5000, prefix="Ich sehe"))
    assert found.clean_difference == pytest.approx(np.log(chances["▁einen"] / chances["▁eine"]), abs=1e-3)
    assert found.tokens == ["<s>", "▁Ich", "▁sehe"]
    assert found.effect[-1] == pytest.approx([0, 0, 1], abs=1e-4)
    assert attnlab.patch("en-de", *texts, "einen", "eine", prefix="Ich sehe").effect.shape == (4, 4)
    assert "restores" in findings("matters", test="patching")[0]


def test_swapped_answers_get_a_warning_in_place_of_a_finding():
    assert not findings("matters", test="patching", answer="Die", foil="Der")
    assert "swapped" in shown(Notice, "matters", test="patching", answer="Die", foil="Der")[0].text


def test_it_draws_itself_and_a_text_stays_text(en_de):
    drawn = attnlab.patch(en_de, "The dog < sleeps.", "The cat < sleeps.", "Der", "Die", "state")._repr_html_()
    assert "<th>dog / cat</th>" in drawn
    assert "&lt;/s&gt;" in drawn
    assert "</s>" not in drawn


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("The dog runs.", "The big dog runs.", "Der", "Die"), r"has 5: ␣The \| ␣dog.*has 6: "),
        (("The dog runs.", "The cat runs.", "Xylophonist", "Die"), r"“Xylophonist” is \d tokens: .* \| "),
        (("The dog runs.", "The dog runs.", "Der", "Die"), r"score alike.* by \d"),
        (("The dog runs.", "The cat runs.", "Der", ""), "The foil is empty"),
        (("The dog runs.", "The cat runs.", "Der", "Die", "neuron"), "head / state / feed_forward"),
    ],
)
def test_a_message_shows_why(en_de, arguments, message):
    with pytest.raises(LabError, match=message):
        attnlab.patch(en_de, *arguments)


def test_gpt_2_shows_the_heads_of_wang_et_al(real_hub):
    text = "When Mary and John went to the store, {} gave a drink to"
    model = attnlab.load(real_hub("hf:openai-community/gpt2"), "cpu")
    found = attnlab.patch(model, text.format("John"), text.format("Mary"), "Mary", "John")
    order = [divmod(int(each), 12) for each in np.argsort(found.effect, axis=None)]
    assert found.answer == "▁Mary"
    assert order[0] == (10, 7)
    assert (11, 10) in order[:3]
    assert set(order[-6:]) <= {(7, 3), (7, 9), (8, 6), (8, 10), (5, 5), (9, 9), (9, 6), (10, 0), (3, 0)}
