"""A translator says when a sentence is out of its depth."""

import dataclasses
import json
import math
import shutil

import pytest
import streamlit as st

import attnlab
from addresses import WITH_A_MODEL, shown
from attnlab.data.datasets import load_test_set
from attnlab.data.word_counts import WordCounts
from attnlab.subjects.hub.catalogue import T5
from attnlab.subjects.own_translator import OwnTranslator
from attnlab.subjects.translator import Translator
from attnlab.views.blocks import Html, Notice
from rendering import opened
from support import FIXTURES, ROOT, cli

HARD = "The quokka is a xylophonist."


def _notes_on_words(model, text):
    return [note for note in model.trace(text).notes if note != "The model is unsure of this translation."]


def test_counts_are_of_different_sentences_and_join_by_the_larger():
    counts = WordCounts.of([("A dog, a DOG.", "x"), ("A dog, a DOG.", "y"), ("A cat's dog", "x")])
    assert (counts.sentences, counts.source) == (2, {"a": 2, "dog": 2})
    assert counts.rare("A Cat 7 dog Cat") == ["Cat"]
    assert counts.rare("A dog isn’t a dog") == ["isn’t"]
    assert counts.joined(WordCounts(1, {"a": 5, "b": 2}, {})).source == {"a": 5, "b": 2, "dog": 2}


@pytest.mark.parametrize("name", ["en-de", "en-zh", "multi30k-en-de"])
def test_rare_words_are_named_and_another_language_is_noticed(name):
    model = attnlab.load(name, "cpu")
    assert _notes_on_words(model, HARD) == ["In training it hardly saw: quokka, xylophonist."]
    assert not model.trace("THE DOG'S IN THE WATER!").notes
    for foreign in ("Der Hund läuft.", "Je voudrais acheter du pain.", "¿Dónde está la estación?", "我喜欢猫。"):
        assert "does not look like English" in _notes_on_words(model, foreign)[-1]
    for english in ("Quokkas are marsupials.", "I met Priya Raghunathan Okonkwo."):
        assert "English" not in model.doubt(english)


def test_everyday_sentences_get_no_line_and_their_translations_do(en_de, real_data):
    pairs = load_test_set("tatoeba-test")
    english, german = (sum(bool(en_de.doubt(text)) for text in side) for side in zip(*pairs, strict=True))
    assert english < 0.02 * len(pairs)
    assert german > 0.99 * len(pairs)


def test_a_model_stored_without_counts_says_nothing_and_damaged_counts_are_named(tmp_path):
    folder = shutil.copytree(ROOT / "pretrained/en-zh", tmp_path / "model")
    shutil.copy(FIXTURES / "v1/words.json", folder)
    assert attnlab.load(folder).doubt("The dog sings.") == "In training it hardly saw: sings."
    (folder / "words.json").write_text(json.dumps({"format": "attnlab-words", "version": 1, "source": []}), "utf-8")
    with pytest.raises(attnlab.LabError, match=r"words\.json is missing or damaged"):
        attnlab.load(folder)
    (folder / "words.json").unlink()
    assert not attnlab.load(folder).trace(HARD).notes


def lines(app):
    return [each.proto.body for each in app.get("html") if 'class="doubt"' in each.proto.body]


def doubts(page, **settings):
    return [each.html for each in shown(Html, page, **settings) if 'class="doubt"' in each.html]


def test_every_view_with_a_sentence_has_the_line():
    for page, query in dict(WITH_A_MODEL).items():
        assert "quokka" in doubts(page, **query, **{"first" if page == "positions" else "text": HARD})[0], page
    assert not doubts("figure_1")


def test_the_line_leads_to_the_stronger_model_with_the_same_sentence(monkeypatch):
    monkeypatch.setattr("attnlab.ui.state.models.require_download", lambda model: model == T5 and st.stop())
    app = opened("heads", text=HARD)
    assert "quokka" in lines(app)[0]
    app.button(key="stronger ").click().run()
    assert (app.session_state["model"], app.session_state["text"]) == (T5, HARD)
    assert not [each for each in opened("heads", text="Der Hund läuft.").button if each.key == "stronger "]


@pytest.fixture
def miscounting(monkeypatch):
    """Whatever the weights, our translators now write this."""
    monkeypatch.setattr(
        OwnTranslator, "search", lambda self, sources, *_: [self.tokenizer.encode("Es sind 21.")] * len(sources)
    )


def test_a_changed_number_is_noted_in_python_on_standard_error_and_on_each_page(en_de, miscounting, tmp_path):
    note = "Check the numbers and addresses: the source has 12, but the translation has 21."
    assert note in en_de.trace("There are 12.").notes
    assert not en_de.trace("There are 12.", "Es sind 21.").notes  # the user's own target
    result = cli("translate", stdin="There are 21.\nThere are 12.\n")
    assert (result.stdout, result.stderr) == ("Es sind 21.\n" * 2, f"Line 2: {note}\n")
    for page, query in [
        ("play", {}),
        ("heads", {}),
        ("heads", {"target": "Zwölf."}),
        ("positions", {"level": "model"}),
    ]:
        typed = {"second" if page == "positions" else "text": "There are 12."}
        assert note in [each.text for each in shown(Notice, page, **query, **typed)]
    assert note in cli("tour", "There are 12.", "--output", tmp_path / "tour.html").stderr
    assert f"<p>{note}</p>" in (tmp_path / "tour.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["addition", "dates", "sort", "parse"])
def test_a_task_whose_numbers_should_change_gets_no_such_note(name):
    assert not attnlab.load(f"recorded/{name}", "cpu").output_notes("457+389", "846")


def test_a_hub_model_gets_the_note_when_it_is_asked_to_translate(tiny_hub):
    model = attnlab.load(tiny_hub("t5"), "cpu")
    assert model.output_notes("translate English to French: 12", "21")
    assert not model.output_notes("summarize: 12", "21")


def test_confidence_is_the_geometric_mean_and_below_the_models_threshold_it_is_noted(en_de):
    trace = en_de.trace("A dog runs.")
    nats = en_de.loss([(list(trace.source_ids[:-1]), list(trace.next_ids[:-1]))]) / len(trace.next_ids)
    assert trace.confidence == pytest.approx(math.exp(-nats), rel=1e-4)
    for margin, notes in ((-0.01, ()), (0.01, ("The model is unsure of this translation.",))):
        words = dataclasses.replace(
            en_de.words, least_confidence=trace.confidence * len(trace.next_ids) ** 0.15 + margin
        )
        assert Translator("x", en_de.network, en_de.tokenizer, words).trace("A dog runs.").notes == notes
