"""The Train page's tasks, and their recorded runs."""

from datetime import datetime

import pytest

import attnlab
from attnlab.analysis.progress import Progress
from attnlab.data.tasks import TASKS, task_corpus
from attnlab.figures.tables import wrong_tokens
from attnlab.model.counting import parameter_count
from attnlab.recipes import load_recipe
from attnlab.saved.registry import recorded_run
from attnlab.saved.snapshots import Sample, read_snapshots
from attnlab.topics.train.tables import samples_html
from attnlab.views.run_words import task_names
from support import ROOT


def parsed_date(text):
    for spelling in ("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%d.%m.%Y"):
        try:
            return f"{datetime.strptime(text, spelling):%Y-%m-%d}"
        except ValueError:
            continue


SOLVERS = {
    "copy": str,
    "long-copy": str,
    "reverse": lambda text: text[::-1],
    "sort": lambda text: " ".join(sorted(text.split())),
    "addition": lambda text: str(sum(map(int, text.split("+")))),
    "dates": parsed_date,
}


def is_right(task, source, target):
    if task == "recall":  # its questions are in the target, at the even places
        return all(source[source.index(key) + 1] == digit for key, digit in zip(target[::2], target[1::2], strict=True))
    return SOLVERS[task](source) == target


@pytest.mark.parametrize("task", list(TASKS))
def test_answers_are_right_and_validation_is_unseen(task):
    corpus = task_corpus(task, 100)
    assert all(is_right(task, *pair) for pair in corpus.validation + corpus.train[:500])
    assert not {source for source, _ in corpus.validation} & {source for source, _ in corpus.train}


@pytest.mark.parametrize("task", [name for name in task_names() if name in TASKS])
def test_the_recorded_model_finds_the_answers_for_new_inputs(task):
    sources = [source for source, _ in task_corpus(task, 100).validation]
    outputs = attnlab.load(f"recorded/{task}", "cpu").translate(sources, beam=1)
    right = sum(output == SOLVERS[task](source) for source, output in zip(sources, outputs, strict=True)) / 100
    assert right >= 0.9
    assert right == pytest.approx(Progress.of(recorded_run(task)).score(), abs=0.021)


@pytest.mark.parametrize("recipe", [*task_names(), "parse", "mamba"])
def test_a_recorded_run_is_todays_recipe_and_has_the_parameters_shown(recipe):
    assert recorded_run(recipe).config == load_recipe(recipe)
    network = attnlab.load(f"recorded/{recipe}").network
    assert parameter_count(load_recipe(recipe).model) == sum(each.numel() for each in network.parameters())


def test_reversing_sharpens_cross_attention_into_the_anti_diagonal():
    def best_head(snapshot):
        digits = snapshot.trace.attention("cross")[:, :, :-1, :-1]
        return digits[..., ::-1].diagonal(axis1=2, axis2=3).mean(axis=-1).max()

    snapshots = read_snapshots(recorded_run("reverse").snapshots_path)
    assert best_head(snapshots[0]) < 0.3
    assert best_head(snapshots[-1]) > 0.8


def test_wrong_tokens_are_marked_and_stay_text():
    sample = Sample("<b>", "1 2 3", ["▁2", "▁2", "▁3", "<i>"], ["▁1", "▁2", "▁3"])
    assert wrong_tokens(sample, by_position=True) == [True, False, False, True]
    table = samples_html([sample], by_position=True)
    assert table.count("<mark") == 2
    assert "&lt;b&gt;" in table
    assert "&lt;i&gt;" in table


def test_all_shipped_weights_fit_their_budget():
    assert sum(path.stat().st_size for path in (ROOT / "pretrained").rglob("*")) < 40e6
