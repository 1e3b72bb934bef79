"""Every run, from the app or from the command line: compare, rename, download, delete."""

from attnlab.ui.widgets.page import show_topic

show_topic("runs")
