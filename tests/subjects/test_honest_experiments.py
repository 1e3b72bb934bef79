"""An experiment on a model either takes effect, or says that it cannot."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers as hf

import attnlab
from addresses import findings
from attnlab import Site
from attnlab.analysis.interventions import without_causal_mask
from attnlab.analysis.progress import differing_settings
from attnlab.analysis.tokens import word_labels
from attnlab.config import ModelConfig
from attnlab.experiments.claims import claims
from attnlab.saved.run import Run
from attnlab.subjects.hub.catalogue import BERT, DISTIL_GPT_2
from attnlab.topics.decoding.search_tree import SearchTree, forced_pieces
from rendering import answers, opened
from support import FIXTURES, SMALL_RUN, cli, sets

TEXT = "The girl has read the red book."


def trained(folder, *arguments, **settings):
    cli("train", *SMALL_RUN, *arguments, *sets(train_steps=1, **settings), "--out", folder)
    return folder


@pytest.mark.parametrize(
    "part", ["cross_attention.sublayer.w_v.weight", "self_attention.sublayer.w_k.weight", "embedding"]
)
def test_a_change_to_the_weights_reaches_the_search(part):
    model = attnlab.load("en-de", "cpu")
    before = model.translate([TEXT])
    for name, weight in model.network.named_parameters():
        if part in name:
            weight.data[:1000].zero_()
    plain = model.edited({Site("encoder", None, None, "embedding"): lambda each: each})
    assert before != model.translate([TEXT]) == plain.translate([TEXT])


def test_a_hook_on_a_module_reaches_the_search():
    model = attnlab.load("en-de", "cpu")
    before = model.translate([TEXT])
    model.network.encoder[-1].register_forward_hook(lambda _module, _inputs, output: 0 * output)
    assert model.translate([TEXT]) != before


@pytest.mark.parametrize("family", [None, "bert", "gpt2", "llama", "t5", "bart"])
def test_an_edit_of_the_input_changes_q_k_and_v(en_de, tiny_hub, family):
    model = attnlab.load(tiny_hub(family), "cpu") if family else en_de
    kind = next(each for each in ("encoder", "decoder") if each in model.heads)
    before = model.trace("the dog runs", "a dog", record=["q", "k", "v"])
    after = model.edited({Site.of_attention(kind, 1, "input"): torch.neg}).retrace(before, ["q", "k", "v"])
    for name in "qkv":
        assert not np.allclose(*(each[Site.of_attention(kind, 1, name)] for each in (before, after))), name


@pytest.mark.parametrize(
    ("family", "site", "message"),
    [
        (None, Site("encoder", 99, "self", "q"), "layer there can be: 0, 1, 2, 3, None"),
        (None, Site("Encoder", 0, "self", "q"), "stack there can be: 'decoder', 'encoder'"),
        (None, Site("encoder", 0, "cross", "q"), "kind there can be"),
        (None, Site("encoder", 0, "self", "bias"), "name there can be"),
        ("gpt2", Site("decoder", 0, "cross", "output"), "kind there can be: 'feed_forward', 'self', None"),
    ],
)
def test_a_site_that_the_model_lacks_is_refused(en_de, tiny_hub, family, site, message):
    model = attnlab.load(tiny_hub(family), "cpu") if family else en_de
    with pytest.raises(attnlab.LabError, match=message):
        model.edited({site: torch.zeros_like})
    with pytest.raises(attnlab.LabError, match=message):
        model.trace("the dog", record=[site])


def test_lifting_the_causal_mask_leaves_the_window(tmp_path):
    model = attnlab.load(trained(tmp_path / "run", model_pattern="window", model_window=2), "cpu")
    seen = without_causal_mask(model).trace("1 2 3", "1 2 3 4 5").attention("decoder")[0, 0] > 0
    places = np.arange(len(seen))
    np.testing.assert_array_equal(seen, abs(places[:, None] - places) < 2)


@pytest.mark.parametrize("word", ["Brief", "Haus", "Auto", "Wörter", "Tage"])
def test_a_forced_word_ends_where_it_was_typed(en_de, word):
    trace = en_de.trace(TEXT)
    at = trace.next_tokens.index("▁Buch")
    forced = [*trace.next_ids[:at], *forced_pieces(en_de, trace, at, word)]
    written = SearchTree.of(en_de, TEXT, 4, 0.6, forced).best.tokens
    assert word in word_labels(list(map(en_de.token, written)))


def test_a_rival_shows_no_value_for_a_part_that_it_lacks(tmp_path):
    modern = trained(tmp_path / "a", model_positions="rope", model_connection="pre-norm", model_heads=4)
    differences = differing_settings([Run(modern), Run(trained(tmp_path / "b", model_architecture="lstm"))])
    assert differences == {
        "model.heads": [4, None],
        "model.architecture": ["encoder-decoder", "lstm"],
        "model.positions": ["rope", None],
        "model.connection": ["pre-norm", None],
    }


def test_a_corpus_and_its_swap_are_not_ranked(tmp_path):
    for columns in ("1,2", "2,1"):
        trained(tmp_path / columns, "--data", FIXTURES / "corpora/plain.tsv", "--columns", columns)
    ids = "/".join(path.stem for path in (tmp_path / "home/runs").iterdir())
    assert "do not rank" in answers(opened("runs", compare=ids))[0]


def test_a_claim_is_judged_in_the_unit_that_it_quotes():
    quoting = [claim for group in claims().values() for claim in group if "FLOPs" in claim.published]
    assert len(quoting) == 2
    assert all(claim.test.first[1].startswith("flops") for claim in quoting)


def test_only_maps_over_the_same_places_are_compared_place_by_place(finished_run):
    def finding(**query):
        return findings("heads", view="compare", model="recorded/reverse", text="1 2 3 4 5", **query)[0]

    assert "Place by place" in finding(other_text="5 4 3 2 1")
    assert "entropy" in finding(other_model="recorded/copy", attention="cross", other_attention="encoder")


def test_bert_reads_two_texts_as_a_pair(real_hub):
    trace = attnlab.load(folder := real_hub(BERT), "cpu").trace("The cat sat.", "It slept.")
    assert " ".join(trace.source_tokens) == "[CLS] The ▁cat ▁sat . [SEP] It ▁slept . [SEP]"
    inputs = hf.AutoTokenizer.from_pretrained(folder)("The cat sat.", "It slept.", return_tensors="pt")
    theirs = hf.AutoModel.from_pretrained(folder, attn_implementation="eager")(**inputs, output_attentions=True)
    np.testing.assert_allclose(trace.attention("encoder"), torch.cat(theirs.attentions).detach(), atol=1e-5)


def test_a_label_marks_a_space_only_where_the_text_has_one(real_hub):
    gpt, bert = (attnlab.load(real_hub(each), "cpu") for each in (DISTIL_GPT_2, BERT))
    assert [gpt.trace(each).target_tokens for each in ("Hello", " Hello")] == [["Hello"], ["▁Hello"]]
    assert bert.trace("It doesn't, no").source_tokens[1:-1] == ["It", "▁doesn", "'", "t", ",", "▁no"]


@pytest.mark.parametrize("size", [{"experts": 8}, {"window": 2}])
def test_the_size_of_an_absent_part_is_refused_but_a_stored_one_opens(finished_run, tmp_path, size):
    with pytest.raises(attnlab.LabError, match="does not go with"):
        ModelConfig(**size)
    folder = shutil.copytree(finished_run, tmp_path / "run")
    for path in (folder / "run.json", folder / "model/config.json"):
        stored = json.loads(path.read_bytes())
        stored.get("config", stored)["model"].update(size)
        path.write_text(json.dumps(stored), encoding="utf-8")
    assert attnlab.load(folder).translate(["1 2"]) == attnlab.load(finished_run).translate(["1 2"])
