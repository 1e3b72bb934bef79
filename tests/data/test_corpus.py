"""A corpus as people really save it gives the pairs of a clean one, or a message that names the cause."""

import csv
import datetime
import gzip
import io
import json
import tracemalloc
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attnlab.config import DataConfig, RunConfig
from attnlab.data.reading.reader import PairReader
from attnlab.data.text import clean
from attnlab.errors import LabError
from support import FIXTURES, cli, workbook

CASES = FIXTURES / "corpora"
PAIRS = [
    ("The door is green.", "Die Tür ist grün."),
    ("Yes, I like rain; it is cool.", "Ja, ich mag Regen; er ist kühl."),
    ('"Stop," she said.', '"Halt", sagte sie.'),
    ("None", "null"),
    ("It costs 3.50 euros.", "Es kostet 3,50 Euro."),
]
WORDS = [("apple", "Apfel"), ("river", "Fluss"), ("chair", "Stuhl"), ("moon", "Mond")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="corpus.csv", **settings):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        reader = PairReader(DataConfig(files=(str(tmp_path / name),), **settings))
        pairs = list(reader)
        read.notes = " ".join(reader.notes)
        return pairs

    return read


def delimited(rows, separator=",", **options):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, **options).writerows(rows)
    return content.getvalue()


@pytest.mark.parametrize("case", json.loads((CASES / "expected.json").read_bytes()), ids=lambda case: case["what"])
def test_the_command_on_files_as_they_were_saved(case, monkeypatch):
    monkeypatch.chdir(CASES)
    arguments = ["corpus", *case["files"], *case.get("args", [])]
    if "pairs" in case:
        printed = map(json.loads, cli(*arguments).stdout.splitlines())
        assert [[each["source"], each["target"]] for each in printed] == case["pairs"]
    else:
        with pytest.raises(LabError) as error:
            cli(*arguments)
        assert all(word in str(error.value) for word in case["error_mentions"])


def numbered(rows, start=1):
    return [[number, *row] for number, row in enumerate(rows, start)]


SHAPES = {
    "bare": PAIRS,
    "header": [(" ENGLISH ", "german"), *PAIRS],
    "longer headings": [("English sentence", "Text (de-DE)"), *PAIRS],
    "a language that is not listed": [("English", "Plattdüütsch"), *PAIRS],
    "titles": [("My sentences",), ("Week 3", "by Ms X"), (), ("en", "de"), *PAIRS],
    "a title and no header": [("My sentences", ""), *PAIRS],
    "empty rows": [(), ("", ""), *PAIRS[:2], (" ", ""), *PAIRS[2:], ()],
    "empty columns": [("", source, "", target, "") for source, target in [("en", "de"), *PAIRS]],
    "pandas' index": [("", "foo", "bar"), *numbered(PAIRS, 0)],
    "an index with no header": numbered(PAIRS),
    "ids and language tags": [(f"s-{n}", "eng", source, "deu", target) for n, (source, target) in enumerate(PAIRS)],
    "credits": [(*pair, f"CC-BY 2.0 (France) Attribution: #{n}") for n, pair in enumerate(PAIRS)],
    "some notes": [("English", "German", "Notes"), (*PAIRS[0], "easy one"), *PAIRS[1:]],
    "a column that names the origin": [
        ("English", "German", "Source"),
        *((*pair, f"book {n}") for n, pair in enumerate(PAIRS)),
    ],
    "the target first": [("Target", "Source"), *(pair[::-1] for pair in PAIRS)],
    "two tables pasted together": [("en", "de"), *PAIRS[:2], ("en", "de"), *PAIRS[2:]],
    "a pasted table the other way round": [("en", "de"), *PAIRS[:2], ("de", "en"), *(pair[::-1] for pair in PAIRS[2:])],
    "a flash card's headings": [("Term", "Definition"), *PAIRS],
    "made-up headings above the real ones": [("Column1", "Column2"), ("English", "German"), *PAIRS],
    "a spreadsheet's errors": [("en", "de"), ("cat", "#N/A"), *PAIRS, ("#NAME?", "Hund")],
    "line breaks in cells": [(source.replace(" ", "\n", 1), target) for source, target in PAIRS],
    "decomposed": [[unicodedata.normalize("NFD", side) for side in pair] for pair in PAIRS],
}
SAVERS = {
    "comma.csv": delimited,
    "semicolon.csv": lambda rows: "\ufeff" + delimited(rows, ";"),
    "all-quoted.tsv": lambda rows: delimited(rows, "\t", quoting=csv.QUOTE_ALL),
    "excel.txt": lambda rows: delimited(rows, "\t"),
    "declared.csv": lambda rows: "sep=|\r\n" + delimited(rows, "|"),
    "zipped.CSV.GZ": lambda rows: gzip.compress(delimited(rows).encode()),
    "book.XLSX": workbook,
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_shape_of_table_in_every_format(read, name):
    assert {shape: read(SAVERS[name](rows), name) for shape, rows in SHAPES.items()} == dict.fromkeys(SHAPES, PAIRS)


sentences = st.text("ab ,;|\"'\n", max_size=8).map(lambda text: text + "x.")


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=8), st.sampled_from("\t,;"))
def test_whatever_the_csv_module_writes_reads_back(tmp_path_factory, pairs, separator):
    path = tmp_path_factory.mktemp("csv") / "corpus.csv"
    path.write_bytes(delimited([("en", "de"), *pairs], separator).encode())
    assert list(PairReader(DataConfig(files=(str(path),)))) == [tuple(map(clean, pair)) for pair in pairs]


@pytest.mark.parametrize("ordinary_lines", [0, 1200])
@pytest.mark.parametrize(
    "lines",
    [
        ['"Stop.\tHalt.', 'Go."\tGeh.'],
        ['Stop.\t"Halt.', 'Go.\tGeh."'],
        ['"Stop.\tHalt."', "Go.\tGeh."],
        ['"Hello."\t"Hallo."', "Yes, no, maybe.\tJa, nein, vielleicht.", "Go.\tGeh."],
        ["German\tDeutsch", "it\tes"],
    ],
)
def test_a_plain_tsv_keeps_every_quote_and_every_line(read, lines, ordinary_lines):
    lines = ["Yes.\tJa."] * ordinary_lines + lines
    assert read("\n".join(lines), "plain.tsv") == [tuple(line.split("\t")) for line in lines]


def test_a_corpus_may_be_numbers_or_typed_with_spaces_after_its_commas(read):
    assert read("1 2,2 1\n3 4,4 3\n") == [("1 2", "2 1"), ("3 4", "4 3")]
    assert read('dog, Hund\nyes, "ja, gern"\n') == [("dog", "Hund"), ("yes", "ja, gern")]
    assert read("Yes, sir;Ja, Herr\nNo, sir;Nein, Herr\n") == [("Yes, sir", "Ja, Herr"), ("No, sir", "Nein, Herr")]


@pytest.mark.parametrize("separator", [" - ", " = ", " – "])
def test_a_typed_word_list_is_not_cut_at_its_commas(read, separator):
    pairs = [("dog", "der Hund, -e"), ("cat", "die Katze, -n")]
    assert read("\n".join(map(separator.join, pairs)), "words.txt") == pairs


def test_a_column_of_notes_hides_no_unquoted_comma(read):
    pairs = read("English,German,Notes\ndog,Hund,masculine\ncat,Katze,\nYes, sir.,Ja.\nred, rot, easy\n")
    assert pairs == [("dog", "Hund"), ("cat", "Katze"), ("red", "rot")]
    assert "separator: 1 (first at line 4)" in read.notes


def test_quotes_that_join_lines_are_reported(read):
    read('en,de\n"Hello,Hallo\ndog,Hund\n6 feet 2",groß\n')
    assert "join several lines, read as one pair: 1 (first at line 2)" in read.notes


@pytest.mark.parametrize("words", [("sentence", "Satz"), ("source", "target"), ("English text", "German text")])
def test_numbered_sentences_are_no_headings(read, words):
    pairs = [tuple(f"{word} {number}" for word in words) for number in range(9)]
    assert read(delimited(pairs)) == read(delimited([("en", "de"), *pairs])) == pairs


def test_aligned_files_may_have_headings(tmp_path):
    for name, text in (("a", "English\nGerman\n"), ("b", "German\nDeutsch\n")):
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert cli("corpus", tmp_path / "a", tmp_path / "b").stdout == '{"source": "German", "target": "Deutsch"}\n'


def test_dropped_rows_are_counted_with_their_reason_and_shift_nothing(read):
    assert read("en,de\nOne.,Eins.\nYes, sir.,Ja.\n\nAlone.,\n,Allein.\nTwo.,Zwei.\n") == [
        ("One.", "Eins."),
        ("Two.", "Zwei."),
    ]
    assert "unquoted separator: 1 (first at line 3)" in read.notes
    assert "empty side: 2 (first at line 5)" in read.notes


@pytest.mark.parametrize("name", ["corpus.jsonl", "corpus.txt"])
@pytest.mark.parametrize(
    "record",
    [
        lambda n, source, target: {"source": source, "target": target},
        lambda n, source, target: {"Target": target, "SOURCE": source, "id": n, "meta": {"a": 1}},
        lambda n, source, target: {"en": source, "de": target} if n % 2 == 0 else {"DE": target, "EN": source},
        lambda n, source, target: {"id": str(n), "translation": {"en": source, "de": target}},
        lambda n, source, target: {"text": source, "translation": target, "score": 0.5 + n},
    ],
)
def test_json_lines(read, name, record):
    records = [record(n, *pair) for n, pair in enumerate(PAIRS)]
    assert read("\r\n\r\n".join(map(json.dumps, records)), name) == PAIRS
    assert read(json.dumps(records, indent=2), "list.json") == PAIRS


def test_a_missing_json_value_drops_its_pair(read):
    assert read('{"en": "a", "de": null}\n{"en": "b"}\n{"en": "c", "de": NaN}\n{"en": "d", "de": "D"}', "c.jsonl") == [
        ("d", "D")
    ]
    assert "empty side: 3" in read.notes


def test_a_workbook_gives_cells_as_they_show_and_names_the_sheets_that_it_leaves(read):
    rows = [("seven", 7.0), ("May Day", datetime.date(2020, 5, 1)), ("- Hi.", "#NAME?")]
    assert read(workbook([("Read me",)], rows, PAIRS), "a.xlsx") == [("seven", "7"), ("May Day", "2020-05-01")]
    assert "'Week 2' is read, and not 'Week 3'" in read.notes
    assert "empty side: 1" in read.notes


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.5, "0%", "50%"),
        (0.0725, "0.0%", "7.3%"),
        (datetime.time(8, 30), "h:mm", "8:30"),
        (datetime.time(20, 5), "h:mm AM/PM", "8:05 PM"),
        (datetime.timedelta(hours=26, minutes=3), "[h]:mm", "26:03"),
        (datetime.date(2020, 5, 1), "d mmmm yyyy", "1 May 2020"),
        (datetime.date(2020, 5, 1), "dd.mm.yy", "01.05.20"),
        (datetime.date(2020, 5, 1), 'yyyy"年"m"月"d"日";@', "2020年5月1日"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-3.5, "#,##0.00 [$€-407]", "-3.50 €"),
        (-3, "0;[Red](0)", "(3)"),
        (7, "000", "007"),
        (1.5, "# ?/?", "1 1/2"),
        (12345, "0.00E+00", "1.23E+04"),
        (0.1 + 0.2, "General", "0.3"),
        (0, "General", "0"),
        (True, "General", "TRUE"),
    ],
)
def test_a_cell_reads_as_it_is_displayed(read, tmp_path, value, code, shown):
    book = openpyxl.load_workbook(io.BytesIO(workbook([("it is", value)])))
    book.active["B1"].number_format = code
    book.save(content := io.BytesIO())
    assert read(content.getvalue(), "a.xlsx") == [("it is", shown)]


@pytest.mark.parametrize("sheet", ["week 2", "2"])
def test_a_sheet_is_chosen_by_name_or_number(read, sheet):
    assert read(workbook(WORDS, PAIRS), "a.xlsx", sheet=sheet) == PAIRS
    assert not read.notes
    with pytest.raises(LabError, match=r"no sheet 'x'.*2 \(Week 2\)"):
        read(workbook(WORDS, PAIRS), "a.xlsx", sheet="x")


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    "entry",
    [
        *(("answer", "réponse"), ("word", "Wort"), ("word", "单词"), ("sentence", "Satz"), ("source", "来源")),
        *(("it", "es"), ("question", "Frage"), ("translation", "traduzione"), ("Greek", "grec"), ("text", "Text")),
    ],
)
def test_no_entry_of_a_word_list_is_taken_for_a_header(read, entry, place):
    pairs = [*WORDS[:place], entry, *WORDS[place:]]
    assert read(delimited(pairs)) == pairs


@pytest.mark.parametrize(
    "header", [("en", "de"), ("Word", "Translation"), ("Front", "Back"), ("English", "Plattdüütsch")]
)
def test_a_word_list_may_have_a_header(read, header):
    assert read(delimited([header, *WORDS])) == WORDS


def test_the_user_has_the_last_word_on_a_header(read, tmp_path):
    assert read(delimited([("Definition", "Begriff"), *WORDS]))[1:] == WORDS
    assert "--header" in read.notes
    assert len(cli("corpus", tmp_path / "corpus.csv", "--header").stdout.splitlines()) == len(WORDS)
    assert read(delimited([("Target", "Source"), *WORDS]), header="no") == [("Target", "Source"), *WORDS]
    assert read(delimited([("answer", "réponse"), *WORDS]), header="yes") == WORDS
    assert read(delimited([("Target", "Source"), *WORDS]), header="yes") == [pair[::-1] for pair in WORDS]
    aligned = cli("corpus", CASES / "pair.en", CASES / "pair.de", "--header")
    assert len(aligned.stdout.splitlines()) == 5


def test_version_1_of_the_reader_gives_a_stored_run_its_own_pairs(read):
    assert read(delimited([("answer", "réponse"), *WORDS]), reader_version=1) == [pair[::-1] for pair in WORDS]
    assert read(workbook([("at", datetime.time(8, 30))]), "a.xlsx", reader_version=1) == [("at", "08:30:00")]
    assert read('{"de": "x"}\n{"en": "a", "de": "b"}', "a.jsonl", reader_version=1) == [("b", "a")]
    stored = {"model": {}, "data": {"files": ["a.csv"]}, "train": {}}
    assert RunConfig.from_stored(stored).data.reader_version == 1 != RunConfig.from_dict(stored).data.reader_version


@pytest.mark.parametrize(
    "document",
    [
        dict(PAIRS),
        [list(pair) for pair in PAIRS],
        {"en": [source for source, _target in PAIRS], "de": [target for _source, target in PAIRS]},
        {str(n): {"en": source, "de": target} for n, (source, target) in enumerate(PAIRS)},
        {"columns": ["en", "de"], "index": list(range(5)), "data": PAIRS},
        {"version": 2, "rows": [{"translation": {"en": source, "de": target}} for source, target in PAIRS]},
    ],
)
def test_a_json_document_in_any_usual_shape(read, document):
    assert read(json.dumps(document), "a.json") == read(json.dumps(document, indent=1), "a.json") == PAIRS


@pytest.mark.parametrize("columns", ["GERMAN, english", "de,en", "3,1", "German,1"])
def test_columns_are_chosen_by_name_meaning_or_number(read, columns):
    rows = [("English", "French", "German"), *((source, f"fr {source}", target) for source, target in PAIRS)]
    assert read(delimited(rows), columns=columns) == [pair[::-1] for pair in PAIRS]


def test_naming_two_unusual_headings_makes_their_row_the_header(read):
    assert read(delimited([("Frage", "Antwort"), *PAIRS]), columns="frage,antwort") == PAIRS


@pytest.mark.parametrize(
    ("content", "name", "columns", "message"),
    [
        ("One.,Eins.,Un.\nTwo.,Zwei.,Deux.\n", "a.csv", "", r"1 \(One.\), 2 \(Eins.\), 3 \(Un.\).*--columns"),
        ("en,de,fr\n" + "a,b,\nc,d,\n" * 5 + "e,f,g\n", "a.csv", "", "3 columns of text"),
        ("id,sentence\n1,One.\n2,Two.\n", "a.csv", "", "two columns of text"),
        ("Ja, gern.\nNein, danke.\nGut.\nEr sagt, es regnet.\n", "a.txt", "", "only one column"),
        *(("", name, "", "no sentence pairs") for name in ("a.csv", "a.jsonl")),
        ("{}", "a.jsonl", "", "no sentence pairs"),
        (workbook([]), "a.xlsx", "", "no sentence pairs"),
        ("en,de\n", "a.csv", "", "no sentence pairs"),
        ("en,de\nOne.,Eins.\n", "a.csv", "en,fr", r"no single column 'fr'.*2 \(de\)"),
        ("en,de\nOne.,Eins.\n", "a.csv", "en,1", "same column"),
        ("en,de\nOne.,Eins.\n", "a.csv", "en", "two names or numbers"),
        ('{"en": "a", "de": "b"}\n\n{"en": "a', "a.jsonl", "", "Line 3 of .* not a JSON object"),
        ('{"en": "a", "de": "b"}\n7', "a.jsonl", "", "Line 2 of"),
        ("en,de", "a.xlsx", "", "not a workbook"),
        (workbook(PAIRS)[:-300], "a.xlsx", "", "not a workbook"),
        ('{"messages": [{"role": "user", "content": "Hi"}]}\n' * 2, "a.jsonl", "", "chat messages"),
        (workbook([("en", "de"), ("dog", "=UPPER(A2)"), ("cat", "=UPPER(A3)")]), "a.xlsx", "", "B2 have no stored"),
        (
            delimited([[f"word{letter * n}" for letter in "abcdefghijklmn"] for n in (1, 2)]),
            "a.csv",
            "",
            r"14 \(wordn\)",
        ),
        ("<tmx><body><tu>", "a.tmx", "", "not well-formed"),
        ("[" * 100_000, "a.json", "", "not a JSON object"),
        ("?", "a.xls", "", "Save it as XLSX"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_what_is_ambiguous_or_broken_is_named(read, content, name, columns, message):
    with pytest.raises(LabError, match=message):
        read(content, name, columns=columns)


def test_two_files_swap_with_columns_and_two_tables_are_refused():
    swapped = cli("corpus", CASES / "pair.en", CASES / "pair.de", "--columns", "2,1")
    assert json.loads(swapped.stdout.splitlines()[0])["source"] == "Die Tür ist grün."
    assert "6, from pair.de to pair.en" in swapped.stderr
    with pytest.raises(LabError, match="table of pairs on its own"):
        cli("corpus", CASES / "plain.tsv", CASES / "numbered.tsv")


@pytest.mark.slow
@pytest.mark.parametrize("line", ['"{0}, a",{0}\n', '{{"en": "{0}", "de": "{0}"}}\n'])
def test_a_table_streams(tmp_path, line):
    path = tmp_path / "large.txt"
    path.write_text(line.format("word " * 40) * 20_000, encoding="utf-8")
    tracemalloc.start()
    count = sum(1 for _pair in PairReader(DataConfig(files=(str(path),))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 20_000
    assert peak < path.stat().st_size / 2
