"""A hub model is held to its family's own attention, limits and labels."""

import numpy as np
import pytest
import torch
import transformers

import attnlab
from attnlab.data.media import wav_bytes
from attnlab.subjects.hub import catalogue, wiring
from support import cli


def test_gemma_2_keeps_the_cap_on_its_scores(tiny_hub):
    trace = attnlab.load(tiny_hub("gemma2"), "cpu").trace("The cat sat on the mat.")
    own = transformers.AutoModelForCausalLM.from_pretrained(tiny_hub("gemma2"), attn_implementation="eager")
    weights = own(torch.tensor([trace.target_ids]), output_attentions=True).attentions
    np.testing.assert_allclose(trace.attention("decoder"), torch.cat(weights).detach(), atol=1e-5)


def test_a_difference_that_only_large_scores_show_is_refused(tiny_hub, monkeypatch):
    def capped(*arguments, real=wiring._attend, **options):
        return real(*arguments, **options, softcap=50.0)

    monkeypatch.setattr(wiring, "_attend", capped)
    with pytest.raises(attnlab.LabError, match="cannot record"):
        attnlab.load(tiny_hub("llama"), "cpu")


def test_roberta_reads_up_to_its_real_limit_and_refuses_more(tiny_hub):
    model = attnlab.load(tiny_hub("roberta"), "cpu")
    marks = len(model.trace("~").source_tokens) - 1
    assert len(model.trace("~" * (18 - marks)).source_tokens) == 18
    with pytest.raises(attnlab.LabError, match="the limit is 18"):
        model.trace("~" * (19 - marks))


def test_a_part_of_a_character_is_labelled_by_its_bytes_and_a_final_space_is_noted(tiny_hub):
    model = attnlab.load(tiny_hub("gpt2"), "cpu")
    assert "".join(map(model.token, model.prompted("你").target_ids[-3:])) == r"\xe4\xbd\xa0"
    assert not [label for label, _chance in model.next_tokens("你", top=300) if "�" in label]
    assert "one at the end of the text" in cli("generate", "The ", "--model", tiny_hub("gpt2"), "--tokens", 1).stderr


def test_a_clip_without_speech_gets_a_note_and_one_with_speech_none(real_hub, tmp_path):
    model = attnlab.load(real_hub(catalogue.WHISPER), "cpu")
    (tmp_path / "a.wav").write_bytes(wav_bytes(np.random.default_rng(0).normal(0, 0.01, 48_000), 16_000))
    assert "no speech" in model.trace(audio=tmp_path / "a.wav").notes[0]
    assert not [note for each in model.examples() for note in model.trace(each.source).notes]
