"""Why the paper dropped recurrence, and what attention costs."""

from attnlab.ui.widgets.page import show_topic

show_topic("cost")
