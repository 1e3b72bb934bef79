"""Watch a small Transformer learn."""

from collections.abc import Generator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from attnlab.classroom.access import Access
from attnlab.config import RunConfig
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.recipes import load_recipe
from attnlab.recipes.proposal import RECIPE as CUSTOM
from attnlab.saved.registry import recorded_run
from attnlab.saved.run import Run, gone
from attnlab.topics.train.controls import RECORDED, tasks
from attnlab.topics.train.corpus import choose_corpus, corpus_of, linked_corpus, previewed
from attnlab.topics.train.settings import choose_settings, cost_of, setting_keys, settings_of
from attnlab.topics.train.watching import run_view
from attnlab.training.custom import Preview
from attnlab.views.blocks import (
    Action,
    Block,
    Button,
    Caption,
    Formula,
    Notice,
    Row,
    Section,
    Sidebar,
    Values,
    View,
    Widget,
)
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.run_words import task_names
from attnlab.views.spelling import distinct


def _choose_run(link: Link, visitor: Access, runs: Mapping[str, Run]) -> Generator[Block, None, str]:
    going = [run_id for run_id, run in runs.items() if run.status().active]
    asked = {key: link.asked(key) for key in ("task", "run", *setting_keys())}
    own = link.get("task") == CUSTOM
    names = distinct(
        {RECORDED: _("The corpus") if own else _("The recorded run")} | {key: run.name for key, run in runs.items()}
    )
    # A visitor who comes back finds the run that is still going, unless their link asks for another task.
    wanted = CUSTOM if own else asked["task"]
    shown = link.get("run", names, next((each for each in going if wanted in (None, runs[each].recipe)), RECORDED))
    label = _("Still going: {name}")
    yield Sidebar(
        [
            Button(label.format(name=plain(names[each])), {"run": each}, key=f"watch {each}")
            for each in going
            if each != shown
        ]
    )
    if (asked["run"] or RECORDED) not in names:
        yield Notice(gone().message, "warning")
    before, link.work.kept["settings of"] = link.work.kept.get("settings of"), shown
    if before != shown and (run := runs.get(shown)) and run.recipe in tasks():
        settings = settings_of(run)
        if before is None:  # on arrival, the link overrules the run
            settings |= {key: value for key in settings if (value := asked[key]) is not None}
        link.change(
            {"task": run.recipe, **settings, **(corpus_of(visitor, run.config) if run.config.data.files else {})}
        )
    return shown


def _start(link: Link, visitor: Access, config: RunConfig, task: str, device: str) -> Values:
    """A second click on Start finds the run of the first."""
    same = (
        key
        for key, run in visitor.runs().items()
        if (run.config, run.device) == (config, device) and run.status().active
    )
    title = Path(config.data.files[0]).name if config.data.files else tasks()[task]
    link.work.kept["settings of"] = run_id = next(same, None) or visitor.start(config, task, device, title)
    return {"run": run_id}


def _new_run(link: Link, visitor: Access, task: str, shown: Run | None) -> Generator[Block, None, Preview | None]:
    """The row with Start, and under it the settings, the corpus and any refusal."""
    boxes, corpus, refusal, preview, cost = list[Block](), list[Block](), list[Block](), None, ""
    start = Action(_("Start"), dict, key="start", look="primary", icon="play_arrow", disabled=True)

    def menus() -> View:
        nonlocal preview
        preview = yield from choose_corpus(link, visitor)

    try:
        if task == CUSTOM and shown and shown.recipe == CUSTOM:
            preview = linked_corpus(link, visitor)
        elif task == CUSTOM:
            corpus.extend(menus())  # which keeps the menus that came before a refusal
        if preview or task != CUSTOM:
            preset = preview.config if preview else load_recipe(task)
            folded, changes, device = choose_settings(link, preset)
            boxes.append(folded)
            cost = cost_of(link, visitor, config := preset.changed(changes), device)
            start = replace(start, run=partial(_start, link, visitor, config, task, device), disabled=False)
    except LabError as error:
        refusal.append(Notice(error.message, "error"))
    yield Row([Widget("task"), start, Caption(cost)], "start_row")
    yield from map(Section, (boxes, corpus, refusal))
    return preview


def view(link: Link) -> View:
    if not (visitor := link.visitor):
        task = link.get("task", task_names())
        yield Widget("task")
        yield from run_view(link, recorded_run(task), recorded=True)
        return
    runs = visitor.runs()
    run = runs.get((yield from _choose_run(link, visitor, runs)))
    task = link.get("task", then=lambda: {**dict.fromkeys(setting_keys()), "run": RECORDED})
    preview = yield from _new_run(link, visitor, task, run)
    if run or task != CUSTOM:
        yield from run_view(link, run or recorded_run(task), recorded=not run)
    elif preview:
        yield from previewed(preview)


def question() -> str:
    return _("Can a Transformer learn this while you watch?")


def formula() -> Formula:
    return Formula(
        r"\mathcal{L} = -\frac{1}{N}\sum_{t=1}^{N}\Big[(1-\varepsilon)\log p_t(y_t)"
        r" + \frac{\varepsilon}{V}\sum_{v=1}^{V}\log p_t(v)\Big]",
        _(
            "The loss is per target token. Label smoothing ε keeps it above zero even when every output is right. "
            "Scores come from greedy decoding of inputs that training never sees. The heads are drawn while the "
            "decoder reads the right answer, so that their labels stay the same from step to step."
        ),
        ["training.learner:Learner.update", "training.loss:smoothed_loss"],
        twin="training.loss:smoothed_loss",
    )
