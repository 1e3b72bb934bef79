"""Finding the rerun of a study or a race among a user's runs."""

from collections.abc import Mapping

from attnlab.experiments.races import RECIPE, Experiment
from attnlab.experiments.studies import Study
from attnlab.saved.run import Run


def newest_rerun(study: Study | Experiment, runs: Mapping[str, Run]) -> dict[str, str]:
    """From arm to run id, for the newest seed that has a run of every arm. `runs` are newest first."""
    recipe = study.recipe if isinstance(study, Study) else RECIPE
    ids = {run.config: run_id for run_id, run in reversed(list(runs.items()))}
    for seed in dict.fromkeys(run.config.train.seed for run in runs.values() if run.recipe == recipe):
        configs = study.configs(seed)
        if all(config in ids for config in configs.values()):
            return {arm: ids[config] for arm, config in configs.items()}
    return {}


def going_rerun(study: Study | Experiment, runs: Mapping[str, Run]) -> dict[str, str]:
    newest = newest_rerun(study, runs)
    return newest if any(runs[each].status().active for each in newest.values()) else {}
