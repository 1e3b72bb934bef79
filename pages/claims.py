"""The paper on trial: every claim with a measured verdict."""

from attnlab.ui.widgets.page import show_topic

show_topic("claims")
