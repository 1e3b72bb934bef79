"""A recording of the home page's tour, shown while PyTorch loads. Import nothing slow here."""

from urllib.parse import urlsplit

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from attnlab.figures.player import player_css, player_script
from attnlab.i18n import _
from attnlab.storage import bundled
from attnlab.ui.shell.streamlit_dom import fill

TOUR = bundled("pretrained") / "en-de" / "tour.json"

_HOST = """
export default function ({data, parentElement}) {
  window.labFirstPicture = createPlayer(parentElement.querySelector(".lab-play"), {});
  window.labFirstPicture.load(JSON.parse(data), "start");
}
"""
_CSS = fill("<style>ST_PAGE {padding: 2.1rem 1.75rem 2rem} .st-key-page, .st-key-footer {display: none}</style>")


def show_first_picture(place: DeltaGenerator) -> None:
    """The real page renders hidden meanwhile, and its player resumes from the recording's position."""
    if st.query_params or not st.context.url or urlsplit(st.context.url).path.strip("/"):
        return
    question = _("What happens to a sentence inside a Transformer?")
    note = _("This tour is recorded. The model is loading, and then you can type a sentence of your own.")
    with place.container():
        st.html(f"{_CSS}<b style='font-size:1.6rem'>{question}</b><p style='margin:.5rem 0'>{note}</p>")
        st.components.v2.component(
            "attnlab_first_picture",
            html="<div class='lab-play'></div>",
            css=player_css(),
            js=player_script() + _HOST,
            isolate_styles=False,
        )(key="first_picture", data=TOUR.read_text(encoding="utf-8"))
