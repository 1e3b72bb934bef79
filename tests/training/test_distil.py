"""`attnlab distil`: a teacher's translations become a corpus."""

import json
import shutil

import pytest

import attnlab
from attnlab.data.pair_faults import fault_of
from attnlab.training import distilling
from support import FIXTURES, cli

SENTENCES = ["A dog runs.", '"Stop," she said.', "I like tea.", "The house is old.", "We are happy."]


@pytest.fixture
def distil(tmp_path, monkeypatch):
    monkeypatch.setattr(distilling, "SENTENCES_AT_ONCE", 2)
    (tmp_path / "in.txt").write_text("\n".join(SENTENCES), encoding="utf-8")

    def run(*more, output="out.tsv", teacher="en-de", code=0):
        files = "--input", tmp_path / "in.txt", "--output", tmp_path / output
        return cli("distil", "--teacher", teacher, *files, "--device", "cpu", *more, code=code).stderr

    return run


def pairs(path):
    return [tuple(json.loads(line).values()) for line in cli("corpus", path).stdout.splitlines()]


def stop_after_one_chunk(distil):
    def once(self, teacher, sentences, real=distilling.Distillation._translated):
        if self.done:
            raise KeyboardInterrupt
        return real(self, teacher, sentences)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distilling.Distillation, "_translated", once)
        assert "Stopped after 2 sentences" in distil(code=130)


def test_the_pairs_are_the_teachers_own_and_the_corpus_reader_opens_them(distil, tmp_path, en_de):
    messy = "\ufeff" + "\r\n\r\n".join([*SENTENCES, f" {SENTENCES[0]} ", "猫 sleeps.", "word " * 2000])
    (tmp_path / "in.txt").write_bytes(messy.encode())
    told = distil("--beam", 2)
    assert pairs(tmp_path / "out.tsv") == list(zip(SENTENCES, en_de.translate(SENTENCES, 2), strict=True))
    assert "Kept 5 pairs from 7 sentences" in told
    assert "Dropped 2: the teacher cannot read" in told


def test_a_stopped_job_resumes_to_the_same_file_even_after_a_torn_write(distil, tmp_path):
    distil(output="whole.tsv")
    stop_after_one_chunk(distil)
    with (tmp_path / "out.tsv").open("ab") as file:
        file.write(b"I like te")
    assert "Resuming after sentence 2 of 5" in distil()
    assert (tmp_path / "out.tsv").read_bytes() == (tmp_path / "whole.tsv").read_bytes()
    assert "already complete" in distil()


def test_a_released_record_resumes(distil, tmp_path):
    shutil.copytree(FIXTURES / "v1/distillation", tmp_path, dirs_exist_ok=True)
    assert "Resuming after sentence 2 of 5" in distil()
    assert [source for source, _target in pairs(tmp_path / "out.tsv")] == SENTENCES


def test_a_file_of_other_work_is_never_changed(distil, tmp_path):
    (tmp_path / "mine.tsv").write_text("a\tb\n", encoding="utf-8")
    with pytest.raises(attnlab.LabError, match="Choose another --output"):
        distil(output="mine.tsv")
    stop_after_one_chunk(distil)
    with pytest.raises(attnlab.LabError, match="with these options"):
        distil("--beam", 3)
    (tmp_path / "out.tsv").write_text("source\ttarget\nmy\tedit\n", encoding="utf-8")
    with pytest.raises(attnlab.LabError, match="was edited"):
        distil()
    assert (tmp_path / "mine.tsv").read_text(encoding="utf-8") == "a\tb\n"
    assert "my\tedit" in (tmp_path / "out.tsv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("A dog.", {"teacher": "shakespeare"}, "translates"),
        ("A dog.", {"output": "out.csv"}, "end in .tsv"),
        ("\n \n", {}, "no sentences"),
        ("A dog.\nA cat.\tEine Katze.", {}, "Line 2 .* has a tab"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(distil, tmp_path, text, options, message):
    (tmp_path / "in.txt").write_text(text, encoding="utf-8")
    with pytest.raises(attnlab.LabError, match=message):
        distil(**options)
    assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize(
    ("source", "target", "fault"),
    [
        ("Tom Smith met Anna Berg in Paris.", "Tom Smith traf Anna Berg in Paris.", None),
        ("I met my friend at the station yesterday.", "我昨天在车站见了朋友。", None),
        ("Write to anna.smith@example.com.", "Schreib an anna.smith@example.com.", None),
        ("No, no, no!", "Nein, nein, nein!", None),
        ("It costs 1,000,000.", "Es kostet 1.000.000.", None),
        ("Oil is dear.", "⁇ l ist teuer.", "unknown"),
        ("I have 12 cats.", "Ich habe 21 Katzen.", "numbers"),
        ("The old man who lives next door has sold his house.", "Ja.", "length"),
        ("He is really very old.", "Er ist sehr sehr sehr alt.", "repeats"),
        ("Fry the pancakes.", "Fry the pancakes.", "copied"),
        ("She fried all the pancakes.", "Sie fried all the pancakes.", "copied"),
    ],
)
def test_each_filter_drops_its_fault_and_spares_sound_pairs(source, target, fault):
    assert fault_of(source, target) == fault
