"""Why each sub-layer's input is added to its output."""

from attnlab.ui.widgets.page import show_topic

show_topic("residuals")
