"""The paper's Figure 1, carrying the current sentence."""

from attnlab.ui.widgets.page import show_topic

show_topic("figure_1")
