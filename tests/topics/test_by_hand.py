"""The By hand and Words pages' arithmetic."""

import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import attnlab
from addresses import shown
from attnlab.topics.by_hand import compute as by_hand
from attnlab.topics.by_hand.figures import cells
from attnlab.topics.by_hand.worksheet import worksheet_pdf
from attnlab.topics.residuals import norms
from attnlab.topics.words import compute as words
from attnlab.views.blocks import Grid, Notice
from rendering import opened


@given(st.integers(0, 10**6), st.integers(2, 4), st.booleans(), st.booleans())
def test_a_sheet_has_small_whole_numbers_and_each_sum_shown_gives_its_cell(seed, width, scaled, causal):
    worked = by_hand.drawn(seed, width, scaled, causal)
    assert set(np.concatenate([worked.x, worked.w_q, worked.w_k, worked.w_v]).ravel()) <= {-1, 0, 1, 2}
    powers = np.exp(worked.x @ worked.w_q @ (worked.x @ worked.w_k).T / (width**0.5 if scaled else 1))
    powers = np.tril(powers) if causal else powers
    np.testing.assert_allclose(
        worked.steps["output"], powers / powers.sum(1, keepdims=True) @ worked.x @ worked.w_v, atol=1e-12
    )
    for step, row, column in cells(worked):
        if math.isfinite(value := worked.steps[step][row, column]):
            shown = re.split(" [=≈] ", by_hand.arithmetic(worked, step, row, column))[1]
            python = shown.translate(str.maketrans({"×": "*", "÷": "/", "−": "-", "∞": "inf"})).replace(
                f"√{width}", f"sqrt({width})"
            )
            assert eval(python, vars(math).copy()) == pytest.approx(value, abs=0.08)


@pytest.mark.parametrize("text", ["-1.5", " −1,5 ", "-3/2", "- 3 / 2", "－１．５", "-1.50"])
def test_a_number_as_people_type_it(text):
    assert by_hand.parse_cell(text) == -1.5


@pytest.mark.parametrize("text", ["", "x", "1/0", "nan", "inf", "1e999", "101", "1,000", "1 2", "1..2", "<b>"])
def test_a_bad_cell_gets_a_message_beside_it(text):
    with pytest.raises(attnlab.LabError):
        by_hand.parse_cell(text)
    assert "Column 1" in shown(Grid, "by_hand", k1_10=text)[2].problems[1][0]


def test_the_page_keeps_a_bad_cells_text():
    app = opened("by_hand", k1_10="1..2", challenge="symmetry")
    assert any("Column 1" in each.value for each in app.markdown)
    assert app.text_input("k1_10").value == "1..2"


@pytest.mark.parametrize(
    ("challenge", "solution"),
    [
        ("copy", {"q1_00": -5, "q1_01": 5}),
        ("average", {"q1_00": -20, "q1_01": -11}),
        ("symmetry", {"k1_00": 1, "k1_10": 0, "k1_11": 1, "guess": "scores"}),
        ("reorder", {"order": "CAB", "guess": "moved"}),
        ("reorder", {"order": "CAB", "guess": "changed", "causal": "true"}),
    ],
)
def test_a_challenge_starts_unsolved_and_can_be_solved(challenge, solution):
    def solved(**settings):
        return any(each.level == "success" for each in shown(Notice, "by_hand", challenge=challenge, **settings))

    assert not solved()
    assert solved(**solution)
    if "guess" in solution:
        wrong = {"scores": "weights", "moved": "changed", "changed": "moved"}[solution["guess"]]
        assert not solved(**solution | {"guess": wrong})


def test_the_key_holds_more_than_the_sheet():
    sheet, key = (worksheet_pdf(3, 4, True, True, answers) for answers in (False, True))
    assert sheet.startswith(b"%PDF")
    assert len(key) > len(sheet)


def test_neighbours_are_the_nearest_by_cosine(en_de):
    table, (dog,) = en_de.embeddings(), en_de.tokenizer.encode("dog")
    cosines = table @ table[dog] / np.linalg.norm(table, axis=1) / np.linalg.norm(table[dog])
    assert [piece for piece, _ in words.neighbours(en_de, [dog], 3)[0]] == [
        en_de.token(each) for each in np.argsort(-cosines)[1:4]
    ]


def test_a_word_starts_the_same_and_moves_apart(en_de):
    traces = [en_de.trace(text, record=words.SITES) for text in ("I go to the bank.", "The bank of the river is wet.")]
    likeness = words.InContext.of("Bank", traces).likeness(1)
    assert len(likeness) == 5
    assert likeness[0] == pytest.approx(1)
    assert likeness[-1] < 0.99
    with pytest.raises(attnlab.LabError, match="“river” is not a word"):
        words.InContext.of("river", traces)


def test_only_batch_norm_feels_the_batch(en_de):
    trace = en_de.trace("A dog runs.", record=[*norms.SITES, "input"])
    found = norms.TwoNorms.of(en_de, trace.source_ids, [9, 8, 7, 3], 1, 1)
    assert norms.moved(found.layer_norm).max() < 1e-4 < 0.1 < norms.moved(found.batch_norm).min()
    x = norms.stages(trace, 1, "self", 2, "post-norm")["x"]
    np.testing.assert_allclose(x, trace[attnlab.Site("encoder", 1, "self", "input")][2], atol=1e-4)
