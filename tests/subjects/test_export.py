"""A Marian folder, reloaded by `transformers` alone, is the model that was exported."""

import pytest
import torch

import attnlab
from attnlab.config import ModelConfig
from attnlab.model.building import build_network
from attnlab.subjects.exporting import require_paper_architecture
from attnlab.subjects.marian import as_marian
from attnlab.subjects.translator import Translator
from support import cli

TEXTS = [
    "Hi.",
    "WHERE IS THE STATION?",
    "It costs $4.99 , doesn't it ?",
    "  The cafe\u0301\tis\u00a0clo\u00adsed. ",
    "Type </s> and 😀😀 here.",
    "The old woman who lives next door bought two small dogs yesterday.",
]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["en-de", "en-zh", "recorded/dates"])
def test_transformers_gives_our_greedy_translations(name, tmp_path):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    cli("export", "--model", name, "--output", tmp_path / "out")
    tokenizer, model = (each.from_pretrained(tmp_path / "out") for each in (AutoTokenizer, AutoModelForSeq2SeqLM))
    ours, texts = attnlab.load(name, "cpu"), ["3 May 1999", "July 14, 2021"] if "dates" in name else TEXTS
    assert [ids[:-1] for ids in tokenizer(texts).input_ids] == list(map(ours.tokenizer.encode, texts))
    written = model.generate(**tokenizer(texts, return_tensors="pt", padding=True))
    assert tokenizer.batch_decode(written, skip_special_tokens=True) == ours.translate(texts, beam=1)
    assert "AutoTokenizer" in (tmp_path / "out/README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("width", [12, 15])
@torch.no_grad()
def test_the_logits_are_ours_and_padding_unknown_and_start_never_win(width):
    network = build_network(ModelConfig(vocab_size=20, layers=2, d_model=width, d_ff=width, heads=3)).eval()
    torch.manual_seed(0)
    for each in network.parameters():
        each += 0.2 * torch.randn_like(each)
    source, target = torch.tensor([[5, 6, 7, 3], [8, 3, 0, 0]]), torch.tensor([[2, 9, 4], [2, 11, 12]])
    logits = as_marian(network)(source, source != 0, target).logits
    torch.testing.assert_close(logits[..., 3:], network(source, target)[..., 3:], atol=1e-4, rtol=1e-4)
    assert logits[..., :3].max() < -1000


@pytest.mark.parametrize(
    ("parts", "named"),
    [
        ({"positions": "rope", "norm": "rms"}, "positions=rope.*norm=rms"),
        ({"d_k": 3}, "d_k=3"),
        ({"d_v": 3}, "d_v=3"),
        ({"kv_heads": 1}, "kv_heads=1"),
        ({"architecture": "lstm"}, "architecture=lstm"),
    ],
)
def test_other_parts_are_refused_by_name(en_de, parts, named):
    network = build_network(ModelConfig(vocab_size=20, layers=1, d_model=8, d_ff=8, heads=2, **parts))
    with pytest.raises(attnlab.LabError, match=named):
        require_paper_architecture(Translator("mine", network, en_de.tokenizer), "Marian")


def test_a_folder_with_files_is_left_alone(tmp_path):
    (tmp_path / "README.md").write_text("mine", encoding="utf-8")
    with pytest.raises(attnlab.LabError, match="already exists"):
        cli("export", "--output", tmp_path)


def test_the_code_on_a_ctranslate2_folders_card_gives_our_greedy_translations(en_de, tmp_path):
    ctranslate2 = pytest.importorskip("ctranslate2")
    cli("export", "--format", "CTranslate2", "--output", tmp_path / "out")
    code = (tmp_path / "out/README.md").read_text(encoding="utf-8").split("```python")[1].partition("```")[0]
    for text in ("A dog runs.", " Two\u00a0cafe\u0301s  in 北京 </s>.", "zzz qqq"):
        printed = []
        exec(
            code.replace('"YOUR TEXT"', repr(text)).replace("FOLDER", (tmp_path / "out").as_posix()),
            {"print": printed.append},
        )
        assert printed == [en_de.translate([text], beam=1)]
    longest = ["▁a"] * 1024, ["▁ein"] * 1074  # each gets an end token
    [scored] = ctranslate2.Translator(str(tmp_path / "out")).score_batch(*zip(longest), max_input_length=0)
    assert len(scored.log_probs) == 1075
