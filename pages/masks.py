"""Padding, the causal mask, and why training is one parallel pass."""

from attnlab.ui.widgets.page import show_topic

show_topic("masks")
