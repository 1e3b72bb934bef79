"""Attention on three tokens, with every number in sight."""

from attnlab.ui.widgets.page import show_topic

show_topic("by_hand")
