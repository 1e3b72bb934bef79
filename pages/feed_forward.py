"""What the feed-forward blocks hold."""

from attnlab.ui.widgets.page import show_topic

show_topic("feed_forward")
