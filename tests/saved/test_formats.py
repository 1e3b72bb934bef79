"""What version 1 of each format stored must always open. Never regenerate these fixtures."""

import json
import shutil

import numpy as np
import pytest

import attnlab
from attnlab.analysis.progress import Progress
from attnlab.course.lessons.reading import read_lesson
from attnlab.experiments.records import Record
from attnlab.saved.registry import list_runs
from attnlab.saved.run import Run
from attnlab.saved.snapshots import read_snapshots
from attnlab.subjects.examples import read_examples
from attnlab.topics.matters.importance import Importance
from support import FIXTURES, cli

V1 = FIXTURES / "v1"


@pytest.mark.parametrize("name", ["trace.json", "trace.npz"])
def test_a_stored_model_still_gives_its_stored_trace(name):
    stored = attnlab.load_trace(V1 / name)
    fresh = attnlab.load(V1 / "run/model", "cpu").trace("1 2 3", "3 2 1")
    assert stored.source_tokens == fresh.source_tokens == ["▁1", "▁2", "▁3", "</s>"]
    for kind in ("encoder", "decoder", "cross"):
        np.testing.assert_allclose(stored.attention(kind), fresh.attention(kind), atol=1e-5)
    assert read_examples(V1 / "run/model")[0].glosses == {"1": "one"}


def test_a_stored_run_is_listed_shows_its_curves_and_trains_on(tmp_path, home):
    folder = shutil.copytree(V1 / "run", tmp_path / "run")
    (home / "runs").mkdir(parents=True)
    pointer = json.loads((V1 / "pointer.json").read_text(encoding="utf-8")) | {"folder": str(folder)}
    (home / "runs/old.json").write_text(json.dumps(pointer), encoding="utf-8")
    progress = Progress.of(list_runs()[0]["old"])
    assert (progress.status.state, progress.step, len(read_snapshots(progress.run.snapshots_path))) == (
        "finished",
        4,
        2,
    )
    cli("resume", folder, "--steps", 6, "--device", "cpu")
    resumed = Progress.of(Run(folder))
    assert resumed.train[:-1] == progress.train
    assert resumed.step == 6
    assert not resumed.run.notes()


def test_a_stored_trace_of_one_stack_opens():
    trace = attnlab.load_trace(FIXTURES / "v2/trace.json")
    assert trace.kinds == ["decoder"]
    assert trace.target_tokens == ["<s>", "T", "o"]
    np.testing.assert_allclose(trace.attention("decoder").sum(axis=-1), np.ones((4, 4, 3)), atol=1e-5)


def test_a_stored_ranking_record_and_lesson_open():
    assert Importance.read(V1 / "importance.json").heads[0] == ("encoder", 0, 0)
    assert Record.read(V1 / "study.json").seeds[1]["d_model=128"]["top_weight@2"] > 0.5
    assert read_lesson(V1 / "lesson.md").steps[0].changes == {"d_k": "512"}
