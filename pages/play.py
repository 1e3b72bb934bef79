"""The home page: one sentence, and a Play button."""

from attnlab.ui.widgets.page import show_topic

show_topic("play")
