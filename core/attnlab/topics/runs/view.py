"""Every run, from the app or from the command line: compare, rename, download, delete."""

from collections.abc import Mapping, Sequence
from functools import partial

from attnlab.analysis.progress import Progress, differing_settings
from attnlab.classroom.access import student_code
from attnlab.figures.curves import comparison_figure
from attnlab.i18n import _
from attnlab.saved.registry import recorded_run
from attnlab.saved.run import Run, gone
from attnlab.topics.runs.listing import MOST_COMPARED, POLL_SECONDS, run_list
from attnlab.topics.runs.tables import differences_html
from attnlab.views.blocks import Caption, Chart, Finding, Html, Notice, Polling, Section, View
from attnlab.views.link import Link
from attnlab.views.run_words import score_text, while_going


def compared_ids(link: Link, runs: Mapping[str, Run]) -> list[str]:
    """Until the user ticks any: the newest run, and the two before it on the same data."""
    if chosen := link.get("compare"):
        return [each for each in chosen.split("/") if each in runs][:MOST_COMPARED]
    newest = next(iter(runs.values()), None)
    return [run_id for run_id, run in runs.items() if newest and run.config.data == newest.config.data][:3]


def leader(runs: Sequence[Progress]) -> str:
    scored = [each for each in runs if each.score() is not None]
    if len({each.exam for each in runs}) > 1:
        return _("These runs learn from different data, so their scores do not rank them.")
    if not scored:
        return _("There is no score yet.")
    best = max(scored, key=lambda each: each.score() or 0)
    finding = _("The best run in the chart is “{name}”, with {score}.")
    if len(scored) == 1:
        finding = _("“{name}” stands at {score}.")
    elif sum(each.score() == best.score() for each in scored) > 1:
        finding = _("The best runs in the chart are tied, at {score}.")
    return finding.format(name=best.run.name, score=score_text(best))


def comparison(runs: Sequence[Run]) -> View:
    progress = list(map(Progress.of, runs))
    yield Finding(leader(progress))
    yield Chart(comparison_figure(progress), "comparison")
    if differences := differing_settings(runs):
        yield Html(differences_html([each.name for each in runs], differences))
    elif len(runs) > 1:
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
