"""The assignment: its references against the lab's model, its named mistakes, and the refusal of library calls."""

import ast
from functools import partial

import pytest
import torch
from torch import nn
from torch.nn import functional

import attnlab
from addresses import shown
from attnlab import i18n
from attnlab.config import ModelConfig
from attnlab.course import kit
from attnlab.course.exercises import attention
from attnlab.course.exercises.checking import ASSIGNMENT, EXERCISES, Examination
from attnlab.course.exercises.exercise import other_inputs
from attnlab.course.exercises.functional import Model, weights_of
from attnlab.course.exercises.notebook import notebook
from attnlab.course.grading.answers import judge_answers
from attnlab.model.transformer import Transformer
from attnlab.views.blocks import Notice


def code(solutions=True, assignment=True):
    return [cell for cell in notebook(solutions, assignment)["cells"] if cell["cell_type"] == "code"]


@pytest.fixture(scope="module")
def solved():
    names = {}
    for cell in code(assignment=False) + code():
        if not cell["metadata"]:
            exec(cell["source"].rpartition("\nattnlab.check")[0] or cell["source"], names)
    return names


def test_the_reference_is_the_labs_transformer():
    network = Transformer(ModelConfig(vocab_size=20, layers=2, d_model=12, d_ff=10, heads=3)).eval()
    torch.manual_seed(0)
    for each in network.parameters():
        each.data += 0.1 * torch.randn_like(each)
    source, target = torch.tensor([[5, 6, 7, 3], [8, 3, 0, 0]]), torch.tensor([[2, 9, 4], [2, 11, 12]])
    torch.testing.assert_close(Model().transformer(source, target, weights_of(network), 3), network(source, target))


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_on_fresh_inputs_too(solved, name):
    for seed in (0, 12345):
        with other_inputs(seed):
            assert (result := attnlab.check(name, solved[name], strict=True)), result.message


@pytest.mark.parametrize("name", ASSIGNMENT)
def test_each_usual_mistake_fails_under_its_own_name(name):
    for messages, flawed in ASSIGNMENT[name].mistakes([]):
        assert str(attnlab.check(name, flawed)) == f"✗ {messages[0]}"


def test_mistakes_as_students_write_them():
    def sample_variance(x, w):
        return (x - x.mean(-1, keepdim=True)) / (x.std(-1, keepdim=True) + 1e-5) * w["gain"] + w["bias"]

    assert "n − 1" in attnlab.check("layer_norm", sample_variance).message
    assert "sinusoids are not added" in attnlab.check("embed", lambda t, table: table[t] * len(table.T) ** 0.5).message
    assert "at line" in (raised := attnlab.check("layer_norm", lambda x, w: x @ x, strict=True).message)
    assert "x @ x" in raised
    assert "expected: [" in attnlab.check("greedy_search", lambda *_: [1] * 9).message


@pytest.mark.parametrize(
    ("name", "shortcut"),
    [
        ("attention", functional.scaled_dot_product_attention),
        ("attention", partial(torch.ops.aten.scaled_dot_product_attention)),
        ("attention", lambda *given: attention.attention(*given)),
        ("causal_mask", lambda n: nn.Transformer.generate_square_subsequent_mask(n) == 0),
        ("label_smoothing", lambda x, y, e: nn.CrossEntropyLoss(label_smoothing=e)(x, y)),
        ("layer_norm", lambda x, w: functional.layer_norm(x, x.shape[-1:], w["gain"], w["bias"])),
    ],
)
def test_only_a_strict_check_refuses_the_library(name, shortcut):
    assert attnlab.check(name, shortcut)
    assert "does the exercise for you" in attnlab.check(name, shortcut, strict=True).message


@pytest.mark.parametrize("name", EXERCISES)
def test_marking_uses_inputs_that_students_have_not_seen(name):
    with other_inputs(77):
        fresh = Examination(EXERCISES[name])
    assert not Examination(EXERCISES[name]).judge(fresh._expected)


def test_the_students_model_translates_as_the_labs_and_has_its_heads(solved, en_de):
    model, text = kit.translator(), "The girl reads a book."

    def next_log_probs(written):
        ids = torch.tensor([model.encode(text)]), torch.tensor([[kit.START, *written]])
        return solved["transformer"](*ids, model.weights, model.heads)[0, -1]

    theirs = kit.draw_heads(solved["transformer"], model, text, solved["greedy_search"](next_log_probs, kit.END, 20))
    ours = en_de.trace(text, beam=1)
    assert (theirs.target, theirs.next_tokens) == (ours.target, ours.next_tokens)
    for kind in ours.kinds:
        assert theirs.attention(kind) == pytest.approx(ours.attention(kind), abs=1e-4)


def test_the_labs_last_step_shows_what_the_scale_does(solved, en_de):
    sentences = eval(code(assignment=False)[-1]["source"].partition("\n")[0].removeprefix("sentences = "))
    unscaled = attnlab.translate_with(lambda q, *rest: solved["attention"](q * q.size(-1) ** 0.5, *rest), sentences)
    assert len(set(unscaled[-1].split()) ^ set(en_de.translate(sentences)[-1].split())) > 5


@pytest.mark.parametrize("assignment", [False, True])
def test_a_translated_notebook_has_the_same_code_and_only_the_teachers_has_answers(assignment):
    english = code(assignment=assignment)
    with i18n.speaking("zh"):
        assert code(assignment=assignment) == english
        assert "练习" in str(notebook(True, assignment))
    assert "are public" in str(notebook(True, assignment))
    assert "are public" not in str(notebook(False, assignment))
    assert "return " not in "".join(cell["source"] for cell in code(False, assignment) if not cell["metadata"])


@pytest.mark.parametrize(("challenge", "w_q"), [("copy", (-4, 0, 0, 1)), ("average", (-8, -4, -8, -4))])
def test_the_teachers_answers_solve_the_challenges(challenge, w_q):
    cells = dict(zip(("q1_00", "q1_01", "q1_10", "q1_11"), w_q, strict=True))
    assert shown(Notice, "by_hand", challenge=challenge, **cells)[0].level == "success"


def test_a_check_names_the_function_that_is_at_fault(solved, monkeypatch):
    monkeypatch.setitem(solved, "layer_norm", lambda x, w: x)
    assert "calls your layer_norm" in attnlab.check("transformer", solved["transformer"], strict=True).message


@pytest.mark.parametrize("seed", [3, 20261234])
def test_the_seeded_answers_are_what_a_students_own_code_gives(solved, seed, monkeypatch):
    def losses(steps, rate_of):
        digits = kit.untrained(seed)

        def loss_of(batch):
            logits = solved["transformer"](*batch[:2], digits.weights, digits.heads)
            return functional.cross_entropy(logits.flatten(0, 1), batch[2].flatten(), ignore_index=0)

        return solved["train"](digits.parameters, loss_of, kit.digit_batches(steps, seed), rate_of)

    usual = losses(20, lambda step: 0.005 * min(step / 100, 1 - step / 1000))
    answers = [usual[0], usual[19], losses(3, lambda _step: 0.005)[2]]
    monkeypatch.setitem(solved, "sinusoids", torch.zeros)
    typed = "".join(f"answer_{at} = {each:.4f}\n" for at, each in enumerate([*answers, losses(1, float)[0]], 1))

    def right(code):
        return sum(map(bool, judge_answers(ast.parse(code).body)[1].values()))

    assert [right(f"SEED = {each}\n{typed}") for each in (seed, seed + 1, None, "'x'")] == [4, 0, 0, 0]
    assert right(f"SEED, STEPS = {seed}, 9\nanswer_1 = losses[0]\nanswer_2 = '{usual[19]}'") == 1
