"""The paper's recipe for training: warmup and label smoothing."""

from attnlab.ui.widgets.page import show_topic

show_topic("schedule")
