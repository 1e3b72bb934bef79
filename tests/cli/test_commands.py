import csv
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import sacrebleu
from matplotlib import font_manager, image

import attnlab
from attnlab.errors import LabError
from attnlab.subjects.quick_loading import load_quickly
from attnlab.trace import ATTENTIONS
from support import cli, process

TEXT = "A dog runs."


def test_translate_gives_one_line_for_each_from_any_source(en_de, tmp_path):
    first, last = en_de.translate(["Hi", "Bye"])
    (tmp_path / "in.txt").write_bytes(b"\xef\xbb\xbfHi\r\n\r\nBye")
    for result in (
        cli("translate", stdin="Hi\n\nBye\n"),
        cli("translate", "Hi\n\nBye"),
        cli("translate", "Hi", "", "Bye"),
        cli("translate", "--input", tmp_path / "in.txt"),
    ):
        assert result.stdout == f"{first}\n\n{last}\n"


def test_a_note_goes_to_standard_error_once():
    result = cli("translate", "I like 猫.", "A 猫 sleeps.")
    assert result.stderr.count("猫") == 1
    assert result.stdout.count("\n") == 2


def test_a_mistake_is_one_message_and_no_traceback():
    failed = process("translate", "Hi", "--model", "[red]nowhere")
    output, message = failed.communicate()
    assert (failed.returncode, output, message.count("\n")) == (1, "", 1)
    assert message.startswith("Error: There is no model '[red]nowhere'")


@pytest.mark.parametrize("extension", ["json", "npz", "NPZ"])
def test_an_exported_trace_opens_again(en_de, tmp_path, extension):
    cli("inspect", TEXT, "--output", tmp_path / f"trace.{extension}", "--device", "cpu")
    stored, fresh = attnlab.load_trace(tmp_path / f"trace.{extension}"), en_de.trace(TEXT)
    assert (stored.source_tokens, stored.target_tokens, stored.target) == (
        fresh.source_tokens,
        fresh.target_tokens,
        fresh.target,
    )
    for kind in ATTENTIONS:
        np.testing.assert_allclose(stored.attention(kind), fresh.attention(kind), atol=1e-6)


@pytest.mark.parametrize("name", ["trace.json", "trace.npz"])
@pytest.mark.parametrize("content", [b"", b"[]", b"PK\x03\x04cut", b'{"format": "attnlab-trace", "version": 1}'])
def test_a_damaged_trace_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(LabError, match=f"{name} is missing or damaged"):
        attnlab.load_trace(tmp_path / name)


def test_csv_holds_every_weight_and_no_formula(tmp_path):
    text = '=SUM(A1) "hi", @you +1 -2'
    cli("inspect", text, "--output", tmp_path / "out.csv", "--device", "cpu")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    trace = load_quickly("en-de", "cpu").trace(text)  # as the command opens it
    expected = np.concatenate([trace.attention(kind).ravel() for kind in ATTENTIONS])
    np.testing.assert_allclose([float(row["weight"]) for row in rows], expected, atol=1e-6)
    labels = {row[side] for row in rows for side in ("query", "key")}
    assert "'=" in labels
    assert not any(label[0] in "=+-@" for label in labels)


def test_pictures_are_real_files_with_labels_as_typed(tmp_path):
    for name in ("a.svg", "a.pdf", "a.png"):
        cli("inspect", r"the $\x$ saw the <s>", "--output", tmp_path / name, "--layer", 1, "--head", "mean")
    svg = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert re.findall("<!-- (.*) -->", svg).count("the") == 2  # Matplotlib names each text that it draws
    assert svg.count("<image") <= 1  # at most the colour bar
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert image.imread(tmp_path / "a.png").std() > 0.1


def test_a_character_that_no_font_has_gets_a_note(tmp_path, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    monkeypatch.setattr(
        font_manager.fontManager,
        "ttflist",
        [each for each in font_manager.fontManager.ttflist if each.name == "DejaVu Sans"],
    )
    result = cli("inspect", "a 猫", "--output", tmp_path / "a.png", "--layer", 0, "--head", 0)
    assert "No installed font has 猫" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--output", "a.doc"], r"\.svg"),
        (["--output", "a.png", "--layer", "1"], "together"),
        (["--output", "a.png", "--layer", "9", "--head", "0"], "layers 0 to 3"),
        (["--output", "a.json", "--layer", "0", "--head", "0"], "whole trace"),
        (["--output", "a.csv", "--attention", "self"], "encoder, decoder, cross"),
        (["--output", "file/a.json"], "Cannot write"),
    ],
)
def test_inspect_names_a_mistake_and_writes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(LabError, match=message):
        cli("inspect", TEXT, *arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_evaluate_scores_outputs_that_never_saw_the_references(en_de, tmp_path):
    sources = ["A man is riding a bike.", "We are very tired today."]
    references = ["Ein Mann fährt mit dem Fahrrad.", "Wir sind heute sehr müde."]
    (tmp_path / "en").write_text("\n".join(sources), encoding="utf-8")
    for order in (references, references[::-1]):
        (tmp_path / "de").write_text("\n".join(order), encoding="utf-8")
        scores = json.loads(
            cli("evaluate", "--source", tmp_path / "en", "--reference", tmp_path / "de", "--json").stdout
        )
        assert scores["bleu"] == sacrebleu.corpus_bleu(en_de.translate(sources), [order]).score
        assert {"chrf", "signature", "bleu_margin", "tokenised_bleu", "tokenised_bleu_margin"} < set(scores)
