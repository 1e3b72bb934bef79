"""Every head of a model on one sentence."""

from attnlab.ui.widgets.page import show_topic

show_topic("heads")
