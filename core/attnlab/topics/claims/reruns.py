"""The claims' rows. In the app, each has a button that runs its experiment again."""

from collections.abc import Mapping, Sequence
from functools import partial

from attnlab.classroom.access import Access
from attnlab.experiments.claims import Claim
from attnlab.experiments.measures import measure
from attnlab.experiments.races import EXPERIMENTS, RECIPE
from attnlab.experiments.records import Results
from attnlab.experiments.reruns import going_rerun, newest_rerun
from attnlab.experiments.studies import STUDIES
from attnlab.experiments.verdicts import with_fit
from attnlab.figures.tables import table_html
from attnlab.i18n import _
from attnlab.saved.run import Run
from attnlab.topics.claims.rows import PlainRow, cells, headings, rerun_finding, rerun_seconds
from attnlab.views.blocks import Action, Block, Caption, Columns, Html, Meter, Pointer, Row, Section, Text, Values, View
from attnlab.views.link import Link
from attnlab.views.run_words import duration, failures, while_going
from attnlab.views.verdicts import verdict_names, verdict_of

WIDTHS = (30, 21, 27, 17, 15)
RACE_PAGES = {
    "scaling": "scaling",
    "positions": "positions",
    "causal-mask": "masks",
    "residuals": "residuals",
    "warmup": "schedule",
}
_COLOURS = {"holds": "green", "fails": "red", "close": "orange", "undertrained": "violet", "not run": "gray"}


def _rerun_of(link: Link, visitor: Access, experiment: str) -> dict[str, str]:
    """From arm to run id: the rerun that is going, or else the link's, or else the visitor's newest."""
    if experiment not in STUDIES:
        return {}
    study, known, own = STUDIES[experiment].as_recorded(), visitor.runs(), visitor.own_runs()
    named = {each: known[each] for each in link.get(f"study-{experiment}").split("/") if each in known}
    return going_rerun(study, own) or newest_rerun(study, named) or newest_rerun(study, own)


def _start(visitor: Access, experiment: str) -> Values | Pointer:
    chosen = EXPERIMENTS.get(experiment) or STUDIES[experiment].as_recorded()
    recipe = STUDIES[experiment].recipe if experiment in STUDIES else RECIPE
    going = going_rerun(chosen, visitor.own_runs())
    ids = "/".join(going.values() or visitor.start_arms(experiment, chosen.configs(visitor.new_seed()), recipe))
    if experiment in RACE_PAGES:
        return Pointer("", RACE_PAGES[experiment], {"level": "race", f"race-{experiment}": ids})
    return {f"study-{experiment}": ids}


def _unfinished(runs: Mapping[str, Run]) -> list[str]:
    return [run_id for run_id, run in runs.items() if run.status().state not in ("finished", "diverged")]


def _progress(visitor: Access, runs: Mapping[str, Run], key: str) -> View:
    left = _unfinished(runs)
    done, going = len(runs) - len(left), [each for each in left if runs[each].status().active]
    button = Action(_("Continue"), partial(visitor.resume, *left), key=f"continue {key}", aside=True)
    if going:
        button = Action(_("Stop"), partial(visitor.stop, *going), key=f"stop {key}", aside=True)
    text = _("Your rerun: {done} of {count} models are trained.").format(done=done, count=len(runs))
    yield Row([Meter(text, done / len(runs)), button])
    yield from failures(runs.values())


def _rerun(
    link: Link, visitor: Access, claim: Claim, arms: Mapping[str, str], runs: Mapping[str, Run], key: str
) -> View:
    """Its progress, and once it has ended its result."""
    name, seed = claim.test.experiment, next(iter(runs.values())).config.train.seed

    def results() -> Results:
        return with_fit(name, {seed: {arm: measure(STUDIES[name], runs[each]) for arm, each in arms.items()}})

    if _unfinished(runs):
        yield while_going(link, runs.values(), partial(_progress, visitor, runs, key), seconds=3)
    else:
        yield Html(rerun_finding(claim, seed, link.work.cached(name, list(runs), results, _("Measuring…"))[seed]))


def _row(row: PlainRow, last: Block) -> Columns:
    verdict = Text(f":{_COLOURS[row.verdict]}[**{verdict_names()[row.verdict]}**]")
    return Columns([*([Html(cell)] for cell in row.cells), [verdict], [last]], WIDTHS, "xsmall", "center")


def claim_rows(link: Link, claims: Sequence[Claim], group: str, others: Sequence[PlainRow]) -> View:
    rows = [PlainRow(cells(claim), verdict_of(claim)) for claim in claims]
    if not (visitor := link.visitor):
        judged = ([*row.cells, verdict_names()[row.verdict]] for row in (*rows, *others))
        yield Html(table_html("prose", headings(bool(claims)), judged))
        return
    yield Section([Columns([*([Caption(each)] for each in headings(bool(claims))), []], WIDTHS, "xsmall")], "headings")
    reruns = {name: _rerun_of(link, visitor, name) for name in dict.fromkeys(each.test.experiment for each in claims)}
    known, hint = (
        visitor.runs(),
        _(
            "Trains the recorded models of `attnlab experiment {name}` on a new seed, in the background. The time is "
            "for one core."
        ),
    )
    for number, (claim, row) in enumerate(zip(claims, rows, strict=True)):
        name, key = claim.test.experiment, f"{group}-{number}"
        runs = {each: known[each] for each in reruns[name].values()}
        again = Action(
            _("Rerun: {time}").format(time=duration(rerun_seconds(name))),
            partial(_start, visitor, name),
            key=f"rerun {key}",
            help=hint.format(name=name),
            wide=True,
            disabled=any(run.status().active for run in runs.values()),
        )
        outcome = _rerun(link, visitor, claim, reruns[name], runs, key) if runs else ()
        yield Section([_row(row, again), *outcome], f"claim-{key}", tight=True)
    for number, row in enumerate(others):
        yield Section(
            [_row(row, Pointer(_("Try your own"), "heads", {"view": "corpus"}))], f"claim-other-{number}", tight=True
        )
