"""Watch a small Transformer learn."""

from attnlab.ui.widgets.page import show_topic

show_topic("train")
