"""The words of the field, in plain language."""

from attnlab.ui.widgets.page import show_topic

show_topic("glossary")
