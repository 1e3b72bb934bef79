"""Files that were misread, with the right result for each."""

import pytest

from attnlab import LabError
from attnlab.config import DataConfig
from attnlab.data.reading.reader import PairReader
from support import FIXTURES


def read(path, **settings):
    return list(PairReader(DataConfig(files=(str(FIXTURES / "reported" / path),), **settings)))


def test_inline_markup_keeps_its_words_and_a_break_its_space():
    assert read("inline.tmx")[:2] == [
        ("Press the red button now.", "Drücken Sie jetzt den roten Knopf."),
        ("Save first and then wait.", "Erst speichern und dann warten."),
    ]
    assert read("inline.tmx", reader_version=2)[0][0] == "Press the now."  # a stored run resumes on the same pairs


@pytest.mark.parametrize("columns", ["", "en,de", "en-GB,de-DE", "English,German"])
def test_a_languages_regions_are_one_column(columns):
    pairs = read("regions.tmx", columns=columns)
    assert (len(pairs), pairs[-1]) == (4, ("I need a pen.", "Ich brauche einen Stift."))


def test_two_regions_in_one_unit_stay_apart(tmp_path):
    unit = '<tu><tuv xml:lang="en-GB"><seg>Colour {0}</seg></tuv><tuv xml:lang="en-US"><seg>Color {0}</seg></tuv></tu>'
    (tmp_path / "a.tmx").write_text(f"<tmx><body>{unit.format('a')}{unit.format('b')}</body></tmx>", encoding="utf-8")
    assert read(tmp_path / "a.tmx") == [("Colour a", "Color a"), ("Colour b", "Color b")]


def test_a_row_below_pairs_is_never_taken_for_a_header():
    with pytest.raises(LabError, match=r"--no-header .* --header"):
        read("word_list.tsv")
    assert read("word_list.tsv", header="no") == [
        ("tree", "Baum"),
        ("river", "Fluss"),
        ("target", "Quelle"),
        ("bread", "Brot"),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [('"Yes, sir."', '"Ja, Herr."'), ("Well, he left.", "Nun, er ging.")],
        [('"Go."', '"Geh."'), ('"Stop."', '"Halt."'), ("He left.", "Er ging.")],
        [('"Go."', "„Geh.“"), ('"Stop."', "„Halt.“")],
    ],
)
def test_a_tsv_cells_own_quotes_stay(tmp_path, rows):
    (tmp_path / "a.tsv").write_text("\n".join(map("\t".join, rows)), encoding="utf-8")
    assert read(tmp_path / "a.tsv") == rows
