"""The generated parts of the shipped models' corpora are right. They need the `corpora` extra."""

import importlib
import random

import pytest

from attnlab.data.literals import addresses, differences
from support import ROOT

DING = """\
beißen {vi} {vt} | beißend | gebissen | er/sie beißt | ich/er/sie biss :: to bite {bit; bitten} | biting | bitten | he/she bites | I/he/she bit
laden {vt} | ladend | geladen | lädt | lud :: to load | loading | loaded | loads | loaded
jdn. einladen {vt} | einladend | eingeladen :: to invite sb. | inviting | invited
jdm. antworten {vi} | antwortend | geantwortet :: to answer sb. | answering | answered
Hund {m}; Köter {m} [pej.] | Hunde {pl}; Köter {pl} :: dog | dogs
"""  # noqa: E501


@pytest.fixture
def module(monkeypatch):
    for name in ("num2words", "wordfreq", "lemminflect"):
        pytest.importorskip(name)
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module


def test_the_dictionary_gives_genders_plurals_objects_and_conjugations(module, tmp_path):
    (tmp_path / "de-en").write_text(DING, encoding="utf-8")
    ding = module("corpora.ding").Ding(tmp_path / "de-en")
    senses = {each.english: each for each in ding.senses()}
    assert (senses["dog"].german, senses["dog"].grammar, senses["dog"].form) == ("Hund", "m", "Hunde")
    assert (senses["invite"].grammar, senses["answer"].grammar) == ("accusative", "dative")
    for english, forms in {
        "bite": ("", "beißt", "biss", "zu beißen"),
        "invite": ("ein", "lädt", "lud", "einzuladen"),
        "answer": ("", "antwortet", "antwortete", "zu antworten"),
    }.items():
        verb = module("corpora.conjugation").conjugated(
            senses[english].german, senses[english].form, ding.finite_forms()
        )
        assert (verb.prefix, verb.third, verb.past, verb.with_zu) == forms


def test_drills_carry_their_digits_and_addresses_over_and_half_past_looks_ahead(module):
    drills = module("corpora.number_drills").NumberDrills([("Tom sings.", "Tom singt.")], False, random.Random(0))
    copied, spelled = list(drills.copying(500)), dict(drills.in_words(5000))
    assert not [pair for pair in copied if any(differences(*pair))]
    assert sum(bool(addresses(source)) for source, _target in copied) > 150
    assert spelled["half past twelve"] == "halb eins"
    assert spelled["twenty-four"] == "vierundzwanzig"


def test_no_corpus_holds_an_example_or_a_behavioural_case(module):
    kept_apart = module("corpora.sources").kept_apart
    shown = [("attention is all you need", "x"), ("The farmer sold thirteen sheep.", "x"), ("1 2 3 4 5", "x")]
    assert kept_apart([*shown, ("Tom sings.", "x")], []) == [("Tom sings.", "x")]
