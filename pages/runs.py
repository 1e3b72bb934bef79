"""Every run, from the app or from the command line: compare, rename, download, delete."""

import io
import zipfile
from functools import partial

import streamlit as st

from attnlab.analysis.progress import Progress
from attnlab.classroom.access import RUN, student_code
from attnlab.figures.tables import coloured_name
from attnlab.i18n import _
from attnlab.runs.metrics import metrics_csv
from attnlab.runs.registry import zip_run
from attnlab.runs.run import Run, gone
from attnlab.subjects.loading import load_model
from attnlab.subjects.marian import marian_files
from attnlab.topics.runs import view
from attnlab.ui.runs.run_view import act, download_model, polling
from attnlab.ui.shell.frame import worded
from attnlab.ui.state.links import go_to, set_linked
from attnlab.ui.state.model_choice import forget_model
from attnlab.ui.state.visitors import visitor
from attnlab.ui.widgets.declared import Widget
from attnlab.ui.widgets.downloads import save_button
from attnlab.ui.widgets.inputs import menu
from attnlab.ui.widgets.page import PageLink
from attnlab.views import run_words
from attnlab.views.markdown import plain

RUNS_A_PAGE, POLL_SECONDS = 10, 2


def tick(run_id: str, compared: list[str]) -> None:
    """From the list as it is now, since quick clicks come in one run."""
    before = st.session_state["compare"].split("/") if st.session_state["compare"] else compared
    chosen = [each for each in before if each not in (run_id, "")] + [run_id] * st.session_state[f"compare {run_id}"]
    set_linked(compare="/".join(chosen) or "/")  # no id can hold a slash


def marian_zip(run: Run) -> bytes:
    with st.spinner(_("Converting…")), zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, each in marian_files(load_model(run.folder, "cpu")).items():
            archive.writestr(f"{run.folder.name}-marian/{name}", each)
    return content.getvalue()


def manage(run_id: str, run: Run) -> None:
    status = run.status()
    with st.form(f"rename {run_id}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(_("Name"), run.name)
        renamed = st.form_submit_button(_("Rename"))
    if renamed:
        act(partial(run.rename, name))
    with st.container(horizontal=True):
        save_button(_("Metrics as CSV"), partial(metrics_csv, run.metrics_path), f"{run_id}.csv", f"csv {run_id}")
        save_button(_("Run as ZIP"), partial(zip_run, run, visitor().without_folders), f"{run_id}.zip", f"zip {run_id}")
        if status.state == "finished":
            download_model(run, f"model {run_id}")
            about = _("A Marian folder as ZIP, which Hugging Face's transformers opens without the lab.")
            files = partial(marian_zip, run), f"{run_id}-marian.zip"
            save_button(_("For transformers"), *files, f"marian {run_id}", help=about)
        hint = _("Stop the run first.") if status.active else None
        ask = partial(set_linked, deleting=run_id, **{f"manage {run_id}": False})
        st.button(_("Delete…"), key=f"ask {run_id}", on_click=ask, disabled=status.active, help=hint)
    if visitor().unlimited:
        st.caption(plain(str(run.folder)))


def confirm_deletion(run_id: str, run: Run) -> None:
    question = _("Delete “{name}” and its model from {folder}? This cannot be undone.")
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning(plain(question.format(name=run.name, folder=run.folder if visitor().unlimited else _("your runs"))))
        if st.button(_("Delete for good"), type="primary"):
            act(partial(visitor().delete, run_id), partial(forget_model, RUN + run_id, str(run.folder)))
        st.button(_("Keep it"), on_click=partial(set_linked, deleting=None))


def show_state(run: Run) -> None:
    progress = Progress.of(run)
    steps = _("step {step:,} of {steps:,}").format(step=progress.step, steps=run.config.train.steps)
    facts = " · ".join(filter(None, [steps, run_words.score_text(progress)]))
    st.markdown(f"{run_words.state_badge(progress.status.state)} {facts}")


def whose(codes: list[str]) -> str:
    if len(codes) > 3:
        return _("{count} students").format(count=len(codes))
    return _("Student {code}").format(code=", ".join(codes)) if codes else _("Yours")


def show_row(run_id: str, run: Run, compared: list[str], owner: str) -> None:
    box, name, state, actions = st.columns([1, 11, 14, 7], vertical_alignment="center")
    if st.session_state.get(key := f"compare {run_id}") != (chosen := run_id in compared):
        st.session_state[key] = chosen  # only then, or it would undo a click that is on its way
    box.checkbox(
        _("Compare {name}").format(name=plain(run.name)),
        key=key,
        on_change=partial(tick, run_id, compared),
        disabled=not chosen and len(compared) == view.MOST_COMPARED,
        label_visibility="collapsed",
    )
    name.html(coloured_name(run.name, compared.index(run_id) if chosen else None) + f" <small>{owner}</small>")
    with state:
        polling([run], partial(show_state, run), POLL_SECONDS)
    with actions.container(horizontal=True, horizontal_alignment="right"):
        if st.button(_("Open"), key=f"open {run_id}"):
            go_to("train", run=run_id, step=None)
        with st.popover(_("More"), key=f"manage {run_id}", on_change="rerun"):
            manage(run_id, run)


def outline(runs: dict[str, Run]) -> list[tuple[str, str, str]]:
    return [(run_id, run.name, run.status().state) for run_id, run in runs.items()]


@st.fragment(run_every=POLL_SECONDS)
def watch(drawn: list[tuple[str, str, str]]) -> None:
    """The buttons are drawn anew only when the list changes, so that none goes from under a click."""
    if outline(visitor().runs()) != drawn:
        st.rerun()


def show_runs() -> None:
    runs, problems, owners = visitor().runs(), visitor().unreadable_runs(), visitor().owners()
    watch(outline(runs))
    if not visitor().unlimited:
        st.caption(
            _("The lecturer sees your runs as those of student {code}.").format(code=student_code(visitor().folder()))
        )
    link = PageLink({"compare": Widget()})
    if not st.session_state.get("compare") and set((link.asked("compare") or "").split("/")) - {"", *runs}:
        st.warning(worded(gone()))
    compared = view.compared_ids(link, runs)
    with st.container():
        polling([runs[run_id] for run_id in compared], lambda: link.draw(view.view(link)), POLL_SECONDS)
    first = 0
    if len(runs) > RUNS_A_PAGE:
        label = _("Runs {first} to {last}")
        pages = {
            at: label.format(first=at + 1, last=min(len(runs), at + RUNS_A_PAGE))
            for at in range(0, len(runs), RUNS_A_PAGE)
        }
        first = menu(_("Page"), "from", pages, 0, labelled=False)
    for run_id in list(runs)[first : first + RUNS_A_PAGE]:
        with st.container(border=True, key=f"row {run_id}"):
            if st.session_state.get("deleting") == run_id:
                confirm_deletion(run_id, runs[run_id])
            else:
                show_row(run_id, runs[run_id], compared, whose(owners.get(run_id, [])) if owners else "")
    for problem in problems:
        st.warning(worded(problem))


st.title(view.question(), anchor=False)
show_runs()
