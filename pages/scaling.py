"""Why divide by √d_k: in mathematics, in a trained model, and in training."""

from attnlab.ui.widgets.page import show_topic

show_topic("scaling")
