"""A run's buttons, and redrawing while runs are going."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from attnlab.classroom.access import RUN
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.runs.registry import zip_model
from attnlab.runs.run import Run
from attnlab.topics.train.view import RunButtons
from attnlab.ui.shell.frame import worded
from attnlab.ui.state.links import forget
from attnlab.ui.state.model_choice import open_on_heads
from attnlab.ui.state.visitors import visitor
from attnlab.ui.widgets.downloads import save_button

POLL_SECONDS, CLASSROOM_POLL_SECONDS = 0.7, 3


def act(*actions: Callable[[], None]) -> None:
    """Change runs, and draw the page anew."""
    try:
        for action in actions:
            action()
    except LabError as error:  # another tab, or a terminal, got there first
        st.toast(worded(error))
    else:
        forget("step")
        st.rerun()


def download_model(run: Run, key: str) -> None:
    hint = _("A model folder as ZIP. Unzip it, and `attnlab.load` or the Model menu opens it on any machine.")
    name = f"{run.folder.name}-model.zip"
    save_button(_("Model"), partial(zip_model, run), name, key, help=hint, icon=":material/download:")


def show_run_buttons(buttons: RunButtons) -> None:
    progress, recorded = buttons.progress, buttons.recorded
    run, state = progress.run, progress.status.state
    if progress.status.active:
        stopping = run.stop_requested()
        if st.button(_("Stopping…") if stopping else _("Stop"), key="stop", disabled=stopping):
            act(lambda: visitor().stop(visitor().id_of(run)))
    elif state in ("stopped", "interrupted", "failed") and st.button(_("Continue")):
        act(lambda: visitor().resume(visitor().id_of(run)))
    elif state == "finished" and not recorded:
        more = min([run.config.train.steps, *run.config.train.earlier_ends])
        if st.button(_("Train longer"), help=_("Another {count:,} steps").format(count=more)):
            act(lambda: visitor().resume(visitor().id_of(run), steps=run.config.train.steps + more))
    if state == "finished" and not recorded:
        download_model(run, "model_zip")
    if st.button(_("Open on Heads"), key="open_heads", disabled=not run.has_model()):
        open_on_heads(f"recorded/{run.recipe}" if recorded else RUN + visitor().id_of(run))


def polling(runs: Sequence[Run], draw: Callable[[], None], seconds: float = POLL_SECONDS) -> None:
    """Redraws while any of `runs` is going. A fragment reruns alone, so typing elsewhere is undisturbed."""

    def going() -> bool:
        return any(run.status().active for run in runs)

    was_going = going()

    @st.fragment(run_every=max(seconds, 0 if visitor().unlimited else CLASSROOM_POLL_SECONDS) if was_going else None)
    def view() -> None:
        if going() != was_going or not all(run.exists() for run in runs):
            st.rerun()
        draw()

    view()
