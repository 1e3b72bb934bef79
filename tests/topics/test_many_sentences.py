"""Heads over a corpus, and cross attention as an aligner."""

import csv

import numpy as np
import pytest

import attnlab
from addresses import findings, shown
from attnlab import LabError
from attnlab.analysis.alignment import Alignment, hits, read_links
from attnlab.config import DataConfig
from attnlab.data.reading.sentences import read_corpus
from attnlab.data.uploads import store_upload
from attnlab.experiments.alignment_record import AlignmentRecord
from attnlab.topics.heads.corpus import corpus_of
from attnlab.views.blocks import Chart
from rendering import answers, opened
from support import FIXTURES, cli

PAIRS = [
    ("The dog is sleeping .", "Der Hund schläft ."),
    ("She has read the book .", "Sie hat das Buch gelesen ."),
    ("Yes , I see the xylophone .", "Ja , ich sehe das Xylophon ."),
    ("We drink water .", "Wir trinken Wasser ."),
]
LINKS = ["0-0 1-1 3-2 2?2 4-3", "0-0 1-1 2-4 3-2 4-3 5-5", "0-0 1-1 2-2 3-3 4-4 5-5 6-6", "0-0 1-1 2-2 3-3"]


def test_a_trait_is_the_mean_over_sentences_inside_its_interval(en_de, tmp_path):
    (tmp_path / "a.txt").write_text("\r\n\r\n".join(source for source, _target in PAIRS), encoding="utf-8-sig")
    cli("heads", "--data", tmp_path / "a.txt", "--output", tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines()))
    row = next(each for each in rows if list(each.values())[:4] == ["encoder", "2", "1", "previous"])
    values = [np.diagonal(en_de.trace(source).attention("encoder")[2, 1], -1).mean() for source, _target in PAIRS]
    assert float(row["mean"]) == pytest.approx(np.mean(values), abs=1e-5)
    assert len(rows) == 16 * (5 + 5 + 2)
    assert min(values) - 1e-5 <= float(row["low"]) < float(row["mean"]) < float(row["high"]) <= max(values) + 1e-5
    assert [each["mean"] for each in attnlab.heads(en_de, [source for source, _target in PAIRS]).rows] == [
        float(each["mean"]) for each in rows
    ]


@pytest.mark.parametrize("way", [0, 1])
def test_the_error_rate_is_och_and_neys(en_de, way):
    found = sure_found = possible_found = sure_count = 0
    counted = []
    for pair, links in zip(PAIRS, read_links(LINKS, "a", PAIRS)[0], strict=True):
        counted.append(hits(trace := en_de.trace(*pair), links))
        source, target = (
            np.cumsum([each.startswith("▁") for each in side[:-1]]) - 1
            for side in (trace.source_tokens, trace.next_tokens)
        )
        weights = trace.attention("cross")[3, 0, way : way + len(target), :-1]
        ours = {(np.bincount(source, weights[target == word].sum(axis=0)).argmax(), word) for word in set(target)}
        sure = {link for link, is_sure in links.items() if is_sure}
        found, sure_count = found + len(ours), sure_count + len(sure)
        sure_found, possible_found = sure_found + len(ours & sure), possible_found + len(ours & set(links))
    errors, diagonal = Alignment.of(counted).errors(np.array([[1, 1, 1, 1], [0, 0, 0, 1]]))
    assert errors[0, way, 3, 0] == pytest.approx(1 - (sure_found + possible_found) / (found + sure_count))
    assert diagonal[1] == 0 < diagonal[0]


def test_a_head_that_is_lucky_on_one_half_is_scored_on_the_other():
    counts = np.full((40, 2, 1, 2), 10.0)
    counts[::2, 1, 0, 1], counts[1::2, 1, 0, 1] = 20, 0
    held_out = Alignment(counts, np.full(40, 10.0), np.full(40, 20)).held_out()
    assert (held_out.way, held_out.head, held_out.error, held_out.diagonal, held_out.verdict) == (
        "read",
        1,
        1,
        0.5,
        "fails",
    )


def rewritten(change):
    return [" ".join(change(int(each[0]), each[1], int(each[2])) for each in line.split()) for line in LINKS]


@pytest.mark.parametrize(
    ("lines", "notes"),
    [
        ([each.replace(" ", ",\t") + " " for each in LINKS] + ["", " "], 0),
        ([line for each in LINKS for line in ("", each.replace("?", "p").replace("-", "–"))], 0),
        (rewritten(lambda source, sign, target: f"{target}{sign}{source}"), 1),
        (rewritten(lambda source, sign, target: f"{source + 1}{sign}{target + 1}"), 1),
    ],
)
def test_links_as_people_write_them_read_alike(lines, notes):
    found, said = read_links(lines, "a", PAIRS)
    assert found == read_links(LINKS, "a", PAIRS)[0]
    assert len(said) == notes


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (LINKS[:3], "3 lines of links, for 4 pairs"),
        ([*LINKS[:3], "0-0 9-9"], "Line 4 .* 9-9"),
        (["1 0 0 S", *LINKS[1:]], "Line 1 .*“1”"),
    ],
)
def test_links_that_do_not_fit_get_a_message(lines, message):
    with pytest.raises(LabError, match=message):
        read_links(lines, "a", PAIRS)


def test_the_command_and_the_tab_agree_and_there_is_a_figure(tmp_path):
    (pairs := tmp_path / "pairs.tsv").write_text("\n".join(map("\t".join, PAIRS)), encoding="utf-8")
    (links := tmp_path / "links.txt").write_text("\n".join(LINKS), encoding="utf-8")
    printed = cli("heads", "--data", pairs, "--alignments", links, "--output", tmp_path / "a.svg").stdout
    uploads = {
        key: store_upload([(path.name, path.read_bytes())]) for key, path in (("sentences", pairs), ("links", links))
    }
    assert findings("heads", view="corpus", **uploads)[0] == printed.splitlines()[0]
    assert "on 2 pairs" in printed
    assert b"<svg" in (tmp_path / "a.svg").read_bytes()
    with pytest.raises(LabError, match="pairs of sentences"):
        attnlab.heads("en-de", ["A dog.", "A cat."], links)


def test_the_claim_is_judged_by_its_interval():
    best = AlignmentRecord.shipped().held_out["best"]
    assert 0 < best.lead[0] < best.diagonal - best.error < best.lead[1]
    assert findings("claims", claims="alignment")[0].startswith("“Attention is alignment”: holds.")


@pytest.mark.parametrize(
    ("name", "content", "target"),
    [
        ("a.txt", "Yes, I see.\n\nIt is late.\n", ""),
        ("a.csv", 'Sentence\n"Yes, I see."\nIt is late.\n', ""),
        ("a.csv", '"Yes, I see."\nIt is late.\n', ""),
        ("a.txt", "Yes, I see. ||| Ja.\nIt is late. ||| Ja.\n", "Ja."),
        ("a.txt", "Yes, I see.\tJa.\nIt is late.\tJa.\n", "Ja."),
    ],
)
def test_sentences_as_people_save_them(tmp_path, name, content, target):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert corpus_of(tmp_path / name)[0] == [("Yes, I see.", target), ("It is late.", target)]


@pytest.mark.parametrize(
    "content",
    [
        'sentence,\n"Yes, I see.",\nIt is late.,\n',
        'id,sentence\n1,"Yes, I see."\n2,It is late.\n',
        'sentence,label\n"Yes, I see.",positive\nIt is late.,Not sure.\n',
        "sentence;notes\nYes, I see.;easy\nIt is late.;\n",
        'Week 3\n\nSentence\n"Yes, I see."\nIt is late.\n',
    ],
)
def test_what_stands_beside_the_sentences_is_no_translation(tmp_path, content):
    (path := tmp_path / "a.csv").write_text(content, encoding="utf-8")
    assert corpus_of(path)[0] == [("Yes, I see.", ""), ("It is late.", "")]


def test_one_column_can_be_named_and_an_aligners_file_swapped(tmp_path):
    notes = read_corpus(DataConfig(files=(str(FIXTURES / "reported/with_notes.csv"),), columns="sentence"))
    assert notes == ([(each, "") for each in ("The dog runs home.", "A girl reads a book.", "We drink tea.")], [])
    (tmp_path / "a.txt").write_text("Yes. ||| Ja.\nNo. ||| Nein.\n", encoding="utf-8")
    assert read_corpus(DataConfig(files=(str(tmp_path / "a.txt"),), columns="2,1"))[0] == [
        ("Ja.", "Yes."),
        ("Nein.", "No."),
    ]


def test_the_tab_has_menus_for_the_encoding_and_the_columns_and_shows_what_it_read():
    upload = store_upload([("a.csv", "de;en\nEr läuft.;He runs.\nSie hört.;She hears.\n".encode("cp1252"))])
    app = opened("heads", view="corpus", sentences=upload)
    assert "“Encoding”" in app.error[0].value
    app.selectbox(key="sentences_encoding").set_value("cp1252").run()
    next(each for each in app.button if "Swap" in each.label).click().run()
    assert "Over 2 sentences" in answers(app)[-1]
    assert any("<td>He runs.</td><td>Er läuft.</td>" in each.proto.body for each in app.get("html"))
    next(each for each in app.button if each.label == "Other files").click().run()
    assert "Over 96 sentences" in answers(app)[-1]
    assert not [key for key in app.query_params if key.startswith("sentences")]


@pytest.mark.parametrize(
    ("page", "query", "said"),
    [
        ("heads", {"view": "corpus", "sentences": "0" * 16}, "upload that is not here"),
        ("train", {"task": "custom", "corpus": "0" * 16}, "upload that is not here"),
        ("heads", {"model": "run:gone"}, "run"),
        ("schedule", {"rates_of": "gone"}, "run"),
        ("runs", {"compare": "gone"}, "run"),
    ],
)
def test_a_link_to_something_that_is_gone_says_so(page, query, said):
    app = opened(page, **query)
    assert [each for each in (*app.error, *app.warning) if said in each.value]


def test_side_by_side_sets_like_beside_like_and_names_it():
    charts = shown(Chart, "heads", view="compare", attention="encoder", other_model="multi30k-en-de")
    assert all("· Encoder, layer" in str(each.figure["layout"]) for each in charts[-2:])
