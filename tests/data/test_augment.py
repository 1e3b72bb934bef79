"""Augmentation, pieces in capitals, and one-word pairs."""

import hashlib
import json
import random
import re
import shutil

import pytest

from attnlab.config import UNK, DataConfig
from attnlab.data.augment import augmenter_for
from attnlab.data.capitals import with_capitals
from attnlab.data.lexicon import word_pairs
from attnlab.data.tokenizer import Tokenizer
from attnlab.recipes import load_recipe
from attnlab.saved.run import Run
from support import FIXTURES

GERMAN = [
    ("Tom has 25 cats.", "Tom hat 25 Katzen."),
    ("The hand is cold.", "Die Hand ist kalt."),
    ("He paid three dollars.", "Er zahlte drei Dollar."),
    ("It weighs 2.5 tons.", "Es wiegt 2,5 Tonnen."),
    ("hand", "Hand"),
]
CHINESE = [("Tom has three cats.", "汤姆有三只猫。"), ("She comes at six.", "她六点来。"), ("It is cold.", "很冷。")]
ALPHABET = "abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789.,:$-!?’"


def vocabulary(pairs):
    return Tokenizer.train([ALPHABET, *(side for pair in pairs for side in pair)], 200)


def varied(pairs, index, count=400, **settings):
    augmenter = augmenter_for(pairs, vocabulary(pairs), DataConfig(**settings))
    return [augmenter.vary(pairs[index], random.Random(seed)) for seed in range(count)]


@pytest.mark.parametrize(("version", "digest"), [(1, "57f2ce64090b"), (2, "52dd650ed8b5")])
def test_a_released_version_never_changes_its_draws(version, digest):
    drawn = [varied(GERMAN, index, 200, augment_version=version, capitals=True) for index in range(len(GERMAN))]
    assert hashlib.sha256(json.dumps(drawn).encode()).hexdigest()[:12] == digest


def test_a_run_stored_before_there_were_versions_keeps_the_first(tmp_path):
    folder = shutil.copytree(FIXTURES / "v1/run", tmp_path / "run")
    stored = json.loads((folder / "run.json").read_text(encoding="utf-8"))
    stored["config"]["data"]["augment"] = True
    (folder / "run.json").write_text(json.dumps(stored), encoding="utf-8")
    Run(folder).store(Run(folder).lengthened(10))
    assert Run(folder).config.data.augment_version == 1
    assert load_recipe("en-de").data.augment_version == 3


@pytest.mark.parametrize("version", [1, 2, 3])
def test_other_pieces_spell_the_same_text(version):
    tokenizer = vocabulary(GERMAN)
    augmenter = augmenter_for(GERMAN, tokenizer, DataConfig(augment_version=version))
    for seed in range(200):
        ids, _target_ids = augmenter.encode(GERMAN[1], random.Random(seed))
        source, _target = augmenter.vary(GERMAN[1], random.Random(seed))
        assert tokenizer.decode([each for each in ids if each != UNK]) == source


@pytest.mark.parametrize(("pairs", "marks"), [(GERMAN, ",."), (CHINESE, ".,")])
def test_numbers_agree_on_both_sides_in_the_targets_own_marks(pairs, marks):
    seen = set()
    for source, target in (pair for index in range(len(pairs)) for pair in varied(pairs, index)):
        numbers = [re.findall(r"\d+(?:[.,:]\d+)*", side) for side in (source, target)]
        assert [each.translate(str.maketrans(".,", marks)) for each in numbers[0]] == numbers[1]
        seen.update(re.sub(r"\d", "", "".join(numbers[0])))
    assert seen >= set(".,")


@pytest.mark.parametrize(("pairs", "verb"), [(GERMAN, " hat "), (CHINESE, "有")])
def test_a_name_of_one_to_three_words_is_copied_in_latin_letters(pairs, verb):
    alone = (pair for pair in varied(pairs, 0) if re.fullmatch(r"[\w -]+ has \S+ cats\.", pair[0]))
    names = [(source.partition(" has ")[0], target.partition(verb)[0]) for source, target in alone]
    assert all(english.lower() == other.lower() or other == "汤姆" for english, other in names)
    assert {len(name.split()) for name, _other in names} == {1, 2, 3}
    assert len(set(names)) > 50


def test_up_to_six_sentences_are_joined_and_none_is_lost():
    counts = [
        (source.count(". ") + 1, target.count("。"))
        for source, target in varied(CHINESE, 2, 1500)
        if target.endswith("。")
    ]
    assert all(english == chinese for english, chinese in counts)
    assert max(counts) == (6, 6)


def test_capitals_change_the_source_alone_and_only_when_asked():
    assert ("THE HAND IS COLD.", "Die Hand ist kalt.") in varied(GERMAN, 1, capitals=True)
    assert not any(source.isupper() for source, _target in varied(GERMAN, 1))


def test_a_text_in_capitals_is_cut_like_the_same_text_in_lower_case():
    texts = ["the cold hand is cold", "the old cat is told"]
    plain = Tokenizer.train([ALPHABET, *texts * 20], 100)
    twinned = with_capitals(plain, texts)
    assert twinned.pieces[: len(plain)] == plain.pieces
    assert twinned.encode(texts[0]) == plain.encode(texts[0])
    assert twinned.labels(texts[0].upper()) == [each.upper() for each in plain.labels(texts[0])]
    assert with_capitals(twinned, texts).pieces == twinned.pieces


def test_a_word_is_paired_with_the_one_that_keeps_it_company():
    nouns, verbs = {"dog": "Hund", "cat": "Kater", "man": "Mann"}, {"runs": "läuft", "eats": "isst", "sits": "sitzt"}
    pairs = [(f"The {noun} {verb}.", f"Der {nouns[noun]} {verbs[verb]}.") for noun in nouns for verb in verbs]
    assert dict(word_pairs(pairs)) == nouns | verbs | {"the": "der"}


@pytest.mark.parametrize("literal", ["7700088812", "1 2 3 4 5", "Tom25@Example.org", "https://a.org/12/B"])
def test_an_address_or_a_run_of_digits_is_left_as_it_is(literal):
    pair = f"Tom wrote {literal}.", f"Tom schrieb {literal}."
    assert set(varied([pair, *GERMAN], 0, 50, capitals=True)) == {pair}
    assert not [each for each in varied([pair, *GERMAN], 1) if "wrote" in each[0].lower()]
