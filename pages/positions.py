"""How a Transformer knows the order of its tokens."""

from attnlab.ui.widgets.page import show_topic

show_topic("positions")
