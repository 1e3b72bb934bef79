"""How a decoder becomes a chatbot."""

from attnlab.ui.widgets.page import show_topic

show_topic("next_word")
