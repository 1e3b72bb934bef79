import shutil

import numpy as np

from attnlab.analysis.progress import Progress, seed_groups
from attnlab.saved.run import Run
from attnlab.topics.runs.view import comparison
from attnlab.views.blocks import Chart, Finding
from support import SMALL_RUN, cli, sets


def test_runs_that_differ_only_in_their_seed_are_a_mean_and_a_band(tmp_path):
    for seed in "12":
        cli("train", *SMALL_RUN, *sets(train_seed=seed), "--out", tmp_path / seed)
    runs = [Run(tmp_path / seed) for seed in "12"]
    again = Run(shutil.copytree(runs[0].folder, tmp_path / "again"))
    assert seed_groups([*runs, again]) == [runs, [again]]
    blocks = list(comparison(runs))
    band, mean, *_others = next(each for each in blocks if isinstance(each, Chart)).figure["data"]
    losses = np.array([[row["loss"] for row in Progress.of(each).train] for each in runs])
    np.testing.assert_allclose(mean["y"], losses.mean(axis=0), rtol=1e-4)
    np.testing.assert_allclose(sorted(band["y"]), sorted(losses.flat), rtol=1e-4)
    assert "mean of 2 seeds" in next(each.text for each in blocks if isinstance(each, Finding))
