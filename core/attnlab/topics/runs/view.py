"""Every run, from the app or from the command line: compare, rename, download, delete."""

from collections.abc import Mapping, Sequence
from functools import partial

from attnlab.analysis.progress import Progress, differing_settings, over_seeds, seed_groups
from attnlab.classroom.access import student_code
from attnlab.figures.curves import comparison_figure
from attnlab.i18n import _
from attnlab.saved.registry import recorded_run
from attnlab.saved.run import Run, gone
from attnlab.topics.runs.listing import MOST_COMPARED, POLL_SECONDS, run_list
from attnlab.topics.runs.tables import differences_html
from attnlab.views.blocks import Caption, Chart, Finding, Html, Notice, Polling, Section, View
from attnlab.views.link import Link
from attnlab.views.run_words import spelled_score, while_going
from attnlab.views.spelling import distinct


def compared_ids(link: Link, runs: Mapping[str, Run]) -> list[str]:
    """Until the user ticks any: the newest run, and the two before it on the same data."""
    if chosen := link.get("compare"):
        return [each for each in chosen.split("/") if each in runs][:MOST_COMPARED]
    newest = next(iter(runs.values()), None)
    return [run_id for run_id, run in runs.items() if newest and run.config.data == newest.config.data][:3]


def _mean_score(runs: Sequence[Progress]) -> float | None:
    """At the last step that all of them have reached."""
    steps, scores = over_seeds(runs, runs[0].metric)
    return float(scores[:, -1].mean()) if steps else None


def leader(groups: Mapping[str, Sequence[Progress]]) -> str:
    scores = {name: score for name, runs in groups.items() if (score := _mean_score(runs)) is not None}
    if len({runs[0].exam for runs in groups.values()}) > 1:
        return _("These runs learn from different data, so their scores do not rank them.")
    if not scores:
        return _("There is no score yet.")
    best = max(scores, key=scores.__getitem__)
    finding = _("The best run in the chart is “{name}”, with {score}.")
    if len(scores) == 1:
        finding = _("“{name}” stands at {score}.")
    elif list(scores.values()).count(scores[best]) > 1:
        finding = _("The best runs in the chart are tied, at {score}.")
    return finding.format(name=best, score=spelled_score(scores[best], groups[best][0].metric))


def comparison(runs: Sequence[Run]) -> View:
    together = seed_groups(runs)
    mean = _("{name}: mean of {count} seeds")
    names = distinct(
        {
            at: mean.format(name=each[0].name, count=len(each)) if each[1:] else each[0].name
            for at, each in enumerate(together)
        }
    )
    groups = {name: list(map(Progress.of, each)) for name, each in zip(names.values(), together, strict=True)}
    yield Finding(leader(groups))
    yield Chart(comparison_figure(groups), "comparison")
    if len(groups) < len(runs):
        yield Caption(_("Runs that differ only in their seed are one line, their mean. Its band spans the seeds."))
    if differences := differing_settings([each[0] for each in together]):
        if "train.seed" in differences:
            differences["train.seed"] = [tuple(run.config.train.seed for run in each) for each in together]
        yield Html(differences_html(list(groups), differences))
    elif len(groups) > 1:
        yield Caption(_("Their settings are the same, so their curves lie on top of each other."))


def compared_view(link: Link) -> View:
    compared = compared_ids(link, runs := link.visitor.runs() if link.visitor else {})
    if not runs:
        yield Notice(_("You have no runs yet, so these are recorded ones. Start your own on the Train page."))
        yield from comparison([recorded_run(recipe) for recipe in ("copy", "reverse", "sort")])
    elif compared:
        yield from comparison([runs[run_id] for run_id in compared])
    else:
        yield Finding(_("Tick the runs that you want to compare."))


def view(link: Link) -> View:
    if not (visitor := link.visitor):
        yield from compared_view(link)
        return

    def outline() -> list[tuple[str, str, str]]:
        return [(run_id, run.name, run.status().state) for run_id, run in visitor.runs().items()]

    yield Polling(
        outline, list, POLL_SECONDS
    )  # the buttons are drawn anew only then, so that none goes from under a click
    runs = visitor.runs()
    if not visitor.unlimited:
        yield Caption(
            _("The lecturer sees your runs as those of student {code}.").format(code=student_code(visitor.folder()))
        )
    if not link.now("compare") and set((link.asked("compare") or "").split("/")) - {"", *runs}:
        yield Notice(gone().message, "warning")
    compared = compared_ids(link, runs)
    yield Section([while_going(link, [runs[each] for each in compared], partial(compared_view, link), POLL_SECONDS)])
    yield from run_list(link, visitor, runs, compared)
    yield from (Notice(problem, "warning") for problem in visitor.unreadable_runs())


def question() -> str:
    return _("Which run learned best?")
