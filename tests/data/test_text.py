"""Lines, corpora and the vocabulary."""

import gzip
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attnlab.config import UNK, DataConfig
from attnlab.data.corpus import hold_out, sentence_key
from attnlab.data.reading.aligned import read_aligned
from attnlab.data.reading.reader import corpus_from_files
from attnlab.data.text import clean, read_lines
from attnlab.data.tokenizer import Tokenizer
from attnlab.errors import LabError

LINES = ['"Halt, sagte sie.', "null", "Die Tür ist grün."]


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("crlf", "\ufeff" + "\r\n".join(LINES)),
        ("old-mac", "\r".join(LINES) + "\r"),
        ("blank-end", "\n".join(LINES) + "\n\n \n"),
        ("decomposed", unicodedata.normalize("NFD", "\n".join(LINES))),
        ("zipped.GZ", gzip.compress("\n".join(LINES).encode(), mtime=0)),  # the bytes are in the test's name
        *((f"break{ord(each)}", "\n".join(LINES).replace("Die ", "Die" + each)) for each in "\u2028\x85\f\r\t\xa0"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_pairs(tmp_path, name, content):
    source = saved(tmp_path / "source", "a\nb\nc\n")
    assert read_aligned(source, saved(tmp_path / name, content)) == list(zip("abc", LINES, strict=True))


def test_unequal_files_are_refused_with_both_counts(tmp_path):
    with pytest.raises(LabError, match=r"3 lines.* has 2"):
        read_aligned(saved(tmp_path / "a", "a\nb\nc\n"), saved(tmp_path / "b", "x\ny\n"))


def test_a_blank_line_drops_its_own_pair_and_shifts_no_other(tmp_path):
    files = [str(saved(tmp_path / "a", "a\nb\nc\nd\n")), str(saved(tmp_path / "b", "A\n\nC\nD\n"))]
    corpus = corpus_from_files(DataConfig(files=tuple(files)), 1)
    assert sorted(corpus.train + corpus.validation) == [("a", "A"), ("c", "C"), ("d", "D")]
    assert corpus.notes[0] == "Pairs dropped for an empty side: 1 (first at line 2)."


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_an_encoding_is_named_and_never_guessed(tmp_path, encoding):
    path = saved(tmp_path / "german.txt", "Tür\nHaus\n".encode(encoding))
    with pytest.raises(LabError, match=r"german\.txt.*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, encoding)) == ["Tür", "Haus"]


def test_unreadable_files_and_unknown_encodings_are_named(tmp_path):
    for path in (tmp_path / "missing", tmp_path, saved(tmp_path / "cut.gz", gzip.compress(b"a" * 99)[:15])):
        with pytest.raises(LabError, match="Cannot read"):
            list(read_lines(path))
    with pytest.raises(LabError, match="no text encoding 'klingon'"):
        list(read_lines(saved(tmp_path / "a", "a"), "klingon"))


@given(st.lists(st.tuples(st.text("aAb .", min_size=1, max_size=3), st.text("xy", max_size=2))), st.integers(0, 5))
def test_no_held_out_source_is_trained_on(pairs, count):
    rest, held_out = hold_out(pairs, count)
    keys = {sentence_key(source) for source, _ in held_out}
    assert len(keys) == len(held_out) == min(count, len({sentence_key(source) for source, _ in pairs}))
    assert rest == [pair for pair in pairs if sentence_key(pair[0]) not in keys]


@pytest.mark.parametrize("tokens", ["bpe", "characters"])
@pytest.mark.parametrize("text", ["Ärger um 3 Uhr?", "好，走！", "x²", "ü" + "long " * 1000 + "line"])
def test_the_rarest_characters_round_trip(text, tokens):
    tokenizer = Tokenizer.train(["the cat sat on the mat"] * 3000 + [text], 8000, tokens)
    assert UNK not in tokenizer.encode(text)
    assert tokenizer.decode(tokenizer.encode(text)) == text


def test_a_word_of_any_length_does_not_end_the_process():
    assert not Tokenizer.train(["ab" * 40_000, "c"], 20).unseen("abc")


def test_a_vocabulary_grows_to_hold_every_character():
    hanzi = [chr(0x4E00 + index) for index in range(3000)]
    tokenizer = Tokenizer.train(hanzi, 2000)
    assert len(tokenizer) == 3005
    assert not tokenizer.unseen(" ".join(hanzi))


@given(st.text())
def test_any_text_has_one_label_for_each_id_and_the_labels_spell_it(en_de, text):
    labels = en_de.tokenizer.labels(text)
    assert len(labels) == len(en_de.tokenizer.encode(text))
    assert "".join(labels).replace("▁", " ").strip() == clean(text)
