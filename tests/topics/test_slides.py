"""Views that are built up slide by slide, and that show the rule before the exception."""

import csv
import html
import re

import numpy as np
import pytest

import attnlab
from addresses import findings, shown
from attnlab.analysis.sequential import longest_chain
from attnlab.config import ModelConfig
from attnlab.experiments.cost_record import CostRecord
from attnlab.topics.descendants.pronouns import Pronouns
from attnlab.topics.words.senses import SENTENCES, Senses
from attnlab.views.blocks import Chart, File, Html
from attnlab.views.contents import paper_address
from rendering import answers, opened

INSIDE = {"view": "inside", "text": "A dog runs.", "attention": "encoder", "layer": 1, "head": 2, "token": 1}


def press(app, label):
    return next(each for each in app.button if each.label == label).click().run()


def test_a_presentation_walks_the_slides_and_a_lessons_step_opens_the_whole():
    app, walked = press(opened("scaling"), "Present"), []
    for label in ("Next", "Next", "Next", "Back"):
        walked.append(press(app, label).session_state["slide"])
    assert walked == ["spread", "gradient", "all", "gradient"]
    assert "almost no gradient" in answers(app)[0]
    assert press(opened("heads", view="inside"), "Present").session_state["slide"] == "project"
    assert opened("scaling", lesson="scaling", beat=0, present="true").session_state["slide"] == "all"
    panels = [len(shown(Chart, "scaling", slide=each)[0].figure["layout"]["annotations"]) for each in walked[:2]]
    assert panels == [2, 2]


def test_one_dimension_adds_up_on_screen_and_the_file_holds_every_number(en_de):
    table = shown(Html, "heads", **INSIDE, slide="dimension", dimension=7)[-1].html
    cells = [re.findall("<td[^>]*>(.*?)</td>", row)[1:] for row in table.split("<tr")[2:]]
    *rows, total = ([float(html.unescape(each).replace("−", "-")) for each in row] for row in cells)
    q, k, term, others, product, weight, v, part = np.array(rows).T
    np.testing.assert_allclose([q * k, term + others, weight * v], [term, product, part], atol=0.04)
    trace = en_de.trace(INSIDE["text"], record=["q", "k", "v", "head_output"])
    mixed = trace[attnlab.Site("encoder", 1, "self", "head_output")][2, 1, 7]
    assert total[0] == pytest.approx(mixed, abs=6e-4) == pytest.approx(part.sum(), abs=0.004)
    saved = list(csv.reader(shown(File, "heads", **INSIDE)[0].make().decode("utf-8-sig").splitlines()))
    for name in "qkv":
        numbers = np.array([row[3:] for row in saved if row[0] == name], float)
        np.testing.assert_allclose(numbers, trace[attnlab.Site("encoder", 1, "self", name)][2], atol=1e-6)


def test_a_claim_is_its_slides_title_and_the_contest_has_both_halves():
    assert findings("claims", slide=0) == ["“Without ÷ √d_k, wide heads do not learn”: holds."]
    assert not re.search(r"\d", findings("claims")[0])
    assert "LSTM with attention, with 33.9" in findings("claims", claims="contest", slide="captions")[0]
    assert "recurrence alone (a GRU) 0%" in findings("claims", claims="contest", slide="long")[0]
    named = shown(Chart, "claims", claims="contest", slide="captions")[0].figure["layout"]["yaxis"]["ticktext"]
    assert named == ["Transformer", "LSTM with attention", "Convolutional"]


def test_the_longest_chain_equals_a_count_by_hand():
    """Self-attention is 4 products deep and feed-forward 2. Cross attention adds 4 once the encoder is done."""
    sizes = {"d_model": 8, "d_ff": 8, "heads": 2}
    for layers in (1, 3):
        by_hand = 6 * layers + 6 + 10 * (layers - 1) + 1
        assert {longest_chain(ModelConfig(layers=layers, **sizes), length) for length in (3, 20)} == {by_hand}
    short, middle, long = (longest_chain(ModelConfig(architecture="lstm", layers=1, **sizes), n) for n in (4, 8, 12))
    assert long - middle == middle - short == 2 * 4  # a step for each token read, and for each written


def test_table_1_opens_on_a_record_with_table_1s_slopes():
    growths = CostRecord.shipped().growths
    slopes = {kind: each.slope(each.seconds) for kind, each in growths.items()}
    assert slopes["fused"] > 1.7
    assert max(slopes[each] for each in ("linear", "recurrent", "windowed")) < 1.4
    assert f"n^{slopes['fused']:.1f}" in findings("cost", cost="table1")[0]


def test_senses_are_compared_at_one_position_and_the_table_is_a_tie(en_de):
    assert all(text.split().index(word) == 4 for word, texts in SENTENCES.items() for text in texts.split(" | "))
    senses = Senses.of(en_de)
    word, texts, _found = senses.triples[9]
    states = []
    for trace in (en_de.trace(text, record=["state"]) for text in texts):
        state = trace[attnlab.Site("encoder", 3, None, "state")][trace.source_tokens.index(f"▁{word}")]
        states.append(state / np.linalg.norm(state))
    assert senses.margins[9, -1] == pytest.approx(states[0] @ (states[2] - states[1]), abs=1e-5)
    assert senses.rates[0] == 0.5
    assert senses.rates[-1] > 0.7
    assert "pulls the senses" in findings("words", stage="context")[0]


def test_berts_pronoun_head_holds_on_sentences_that_did_not_choose_it(real_hub):
    found = Pronouns.of(attnlab.load(real_hub("hf:google-bert/bert-base-uncased"), "cpu"), "en")
    assert {each.text for each in found.choosing}.isdisjoint(each.text for each in found.held_out)
    assert found.right(found.held_out) >= 20
    assert found.right(found.by_sense) <= 10


def test_a_page_ends_with_its_section_and_the_next_page():
    links = [each.proto for each in opened("scaling").get("page_link")]
    assert [each.label for each in links] == ["In the paper: section 3.2.1", "Next: Positions"]
    assert links[0].page == paper_address("3.2.1") == "https://arxiv.org/html/1706.03762v7#S3.SS2.SSS1"
