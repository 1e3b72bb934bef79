"""What later work changed in Figure 1, and why."""

from attnlab.ui.widgets.page import show_topic

show_topic("since_2017")
