"""Three well-known findings about BERT and GPT, on the real models."""

from attnlab.ui.widgets.page import show_topic

show_topic("descendants")
