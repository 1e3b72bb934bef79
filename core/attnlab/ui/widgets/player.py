"""Play in the app. The browser runs it, and Python hears only of a click on a scene's link."""

import streamlit as st

from attnlab.figures.player import player_css, player_script
from attnlab.ui.state.links import go_to
from attnlab.views.blocks import Player

# Streamlit calls this again, on the same elements, whenever the data changes.
_HOST = """
function onScene(id) {
  const address = new URL(location.href);
  address.searchParams.set("scene", id);
  history.pushState(history.state, "", address);  // which browser.js turns into a replacement
}

export default function ({data, parentElement, setTriggerValue}) {
  const root = parentElement.querySelector(".lab-play"), before = root.given;
  root.given = data;
  root.send = setTriggerValue;
  root.player ??= createPlayer(root, {
    onScene, onDeeper: (id) => root.send("deeper", id), keysTaken: () => document.querySelector(".lesson"),
  });
  if (before && before.tour !== data.tour) document.activeElement.blur();  // so that Space plays the new sentence
  if (before?.tour !== data.tour) root.player.load(JSON.parse(data.tour), data.scene);
  else if (before.scene !== data.scene) root.player.open(data.scene);
  onScene(root.dataset.scene);
  setTimeout(root.player.resize, 100);  // what stands above it may have changed
}
"""


def show_player(player: Player) -> None:
    component = st.components.v2.component(
        "attnlab_play",
        html="<div class='lab-play'></div>",
        css=player_css(),
        js=player_script() + _HOST,
        isolate_styles=False,
    )
    result = component(key="player", data={"tour": player.tour, "scene": player.scene}, on_deeper_change=lambda: None)
    if pointer := player.deeper.get(result.get("deeper") or ""):
        go_to(pointer.page, **pointer.settings)
