"""From looking to testing: switch heads off, rank them, attribute a word, and read the layers."""

from attnlab.ui.widgets.page import show_topic

show_topic("matters")
