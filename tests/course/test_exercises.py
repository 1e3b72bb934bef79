"""The checker on right and wrong solutions as students write them, and the notebooks."""

import math

import numpy as np
import pytest
import torch
from torch.nn import functional

import attnlab
from attnlab.course.exercises.checking import ASSIGNMENT, LAB
from support import cli, executed


def student(
    scale=lambda q: q.size(-1) ** -0.5, axis=-1, before=lambda s, m: s.masked_fill(~m, -math.inf), after=lambda w, m: w
):
    def attention(q, k, v, mask=None):
        scores = torch.einsum("bhqd,bhkd->bhqk", q, k) * scale(q)
        weights = (scores if mask is None else before(scores, mask)).softmax(axis)
        return (weights if mask is None else after(weights, mask)) @ v

    return attention


def with_loops_in_place(q, k, v, mask=None):
    q /= math.sqrt(q.shape[-1])
    out = torch.zeros(*q.shape[:3], v.shape[-1], dtype=torch.float64)
    for b, h in np.ndindex(q.shape[:2]):
        powers = (q[b, h] @ k[b, h].T).double().exp() * (1 if mask is None else mask[b, h])
        out[b, h] = powers / powers.sum(1, keepdim=True) @ v[b, h].double()
    return out


def untouched(scores, _mask):
    return scores


RIGHT = [
    student(),
    student(before=lambda s, m: s.masked_fill(m == 0, -1e4)),
    with_loops_in_place,
    functional.scaled_dot_product_attention,
]


@pytest.mark.parametrize("function", RIGHT)
def test_any_right_attention_passes_and_translates_as_ours_does(function, en_de):
    texts = ["The girl reads a book.", "Hi."]
    assert attnlab.check("attention", function).passed is True
    assert attnlab.translate_with(function, texts) == en_de.translate(texts)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (student(lambda q: 1), ["no scale"]),
        (student(lambda q: 1 / q.size(-1)), ["scale is wrong", "by d_k"]),
        (student(lambda q: q.size(-2) ** -0.5), ["scale is wrong", "axis 2"]),
        (student(lambda q: 1 / 8), ["scale is wrong", "by 8."]),
        (student(lambda q: 0.5 * q.size(-1) ** -0.5), ["scale is wrong", "2 × √d_k"]),
        (student(axis=-2), ["wrong axis"]),
        (student(axis=1), ["wrong axis"]),
        (student(axis=0), ["wrong axis"]),
        (student(before=untouched), ["ignored"]),
        (student(before=lambda s, m: s.masked_fill(m, -math.inf)), ["inverted"]),
        (student(before=lambda s, m: s.masked_fill(m, -1e9)), ["inverted"]),
        (student(before=untouched, after=lambda w, m: w * m), ["after the softmax"]),
        (student(before=untouched, after=lambda w, m: w.masked_fill(~m, -math.inf)), ["after the softmax"]),
        (student(before=lambda s, m: s * m), ["to 0"]),
        (student(lambda q: 1, before=untouched), ["no scale", "ignored"]),
        (lambda q, k, v, mask=None: student()(q, k, v, mask) + 1, ["smallest input", "q = [[[[", "expected", "yours"]),
        (lambda q, k, v, mask=None: (v, v), ["tuple"]),
        (lambda q, k, v, mask=None: None, ["Not written"]),
        (lambda q, k, v, mask=None: 1 / 0, ["ZeroDivisionError", "at line"]),
        (lambda q, k, v: student()(q, k, v), ["TypeError", "mask = "]),
        (lambda q, k, v, mask=None: exit(), ["SystemExit"]),
        (3, ["the function itself"]),
    ],
)
def test_a_mistake_in_attention_is_named(function, words):
    result = attnlab.check("attention", function)
    assert result.passed is False, result.message
    assert all(each in result.message for each in words), result.message


def heads(split, join):
    def attend(x, w_q, w_k, w_v, w_o, heads, mask=None):
        mixed = student()(*(split(x @ w, heads) for w in (w_q, w_k, w_v)), mask)
        return join(mixed).reshape(x.shape) @ w_o

    return attend


def chunks(x, count):
    return torch.stack(x.chunk(count, -1), 1)


def swapped(x):
    return x.transpose(1, 2)


def waves(length, d_model, exponent=lambda i: i - i % 2):
    return np.array(
        [
            [(math.cos if i % 2 else math.sin)(p / 1e4 ** (exponent(i) / d_model)) for i in range(d_model)]
            for p in range(length)
        ]
    )


@pytest.mark.parametrize(
    ("name", "function", "words"),
    [
        ("Multi-head attention", heads(chunks, swapped), "Correct"),
        (
            "multi_head_attention",
            heads(lambda x, n: x.view(len(x), n, x.size(1), -1), swapped),
            "split without a transpose",
        ),
        (
            "multi_head_attention",
            heads(lambda x, n: x.view(len(x), n, x.size(1), -1), lambda x: x),
            "split without a transpose",
        ),
        (
            "multi_head_attention",
            heads(lambda x, n: x.unflatten(-1, (n, -1)), lambda x: x),
            "split without a transpose",
        ),
        ("multi_head_attention", heads(chunks, lambda x: x), "joined without a transpose"),
        ("causal_mask", lambda n: (torch.arange(n)[:, None] >= torch.arange(n))[None, None], "Correct"),
        ("causal_mask", lambda n: torch.ones(n, n).triu(1).bool(), "inverted"),
        ("causal_mask", lambda n: torch.ones(n, n).tril(), "torch.bool"),
        ("sinusoids", waves, "Correct"),
        ("sinusoids", lambda n, d: waves(n, d, lambda i: i), "exponent"),
        ("schedule", lambda s, d, w: min(s / w, math.sqrt(w / s)) / math.sqrt(d * w), "Correct"),
        ("schedule", lambda s, d, w: (d * s) ** -0.5, "warmup is missing"),
        ("schedule", lambda s, d, w: min(s / w, math.sqrt(w / s)) / math.sqrt(d * w) + 1e-6, "smallest input"),
        ("label_smoothing", lambda x, y, e: functional.cross_entropy(x, y, label_smoothing=e), "Correct"),
        ("label_smoothing", lambda x, y, e: functional.cross_entropy(x, y), "no smoothing"),
        ("label_smoothing", lambda x, y, e: functional.cross_entropy(x, y, label_smoothing=e, reduction="sum"), "sums"),
    ],
)
def test_the_other_exercises(name, function, words):
    result = attnlab.check(name, function)
    assert words in result.message, result.message
    assert result.passed == (words == "Correct"), result.message


def test_an_unknown_exercise_lists_the_known():
    with pytest.raises(attnlab.LabError, match="attention, causal_mask"):
        attnlab.check("atention", print)


def test_a_wrong_attention_really_runs_inside_the_model(en_de):
    texts = ["The girl reads a book."]
    assert attnlab.translate_with(student(lambda q: 0), texts) != en_de.translate(texts)
    with pytest.raises(attnlab.LabError, match="ZeroDivisionError"):
        attnlab.translate_with(lambda *_: 1 / 0, texts)


@pytest.mark.slow
def test_the_teachers_notebook_passes_and_the_students_runs_without_the_answers(tmp_path):
    solved = executed(cli("exercises", tmp_path, "--solutions").stdout.strip())
    assert str(solved).count("passed=True") == len(LAB)
    assert str(solved).count("liest ein Buch") == 2
    blank = cli("exercises", tmp_path).stdout.strip()
    assert str(executed(blank)).count("passed=False") == len(LAB)
    assert "masked_fill" not in (tmp_path / "exercises.ipynb").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_assignments_model_translates_and_learns_to_reverse(tmp_path):
    solved = str(executed(cli("exercises", tmp_path, "--assignment", "--solutions").stdout.strip()))
    assert solved.count("passed=True") == len(ASSIGNMENT)
    assert solved.count("Die alte Frau") > 1
    assert "3141592 becomes 2951413" in solved
    assert solved.count("<details open>") == 2


def test_a_notebook_is_never_overwritten(tmp_path):
    (tmp_path / "exercises.ipynb").write_text("my work", encoding="utf-8")
    with pytest.raises(attnlab.LabError, match="already exists"):
        cli("exercises", tmp_path)
    assert (tmp_path / "exercises.ipynb").read_text(encoding="utf-8") == "my work"
