"""From text to vectors: pieces, a word in context, and what Add & Norm does to it."""

from attnlab.ui.widgets.page import show_topic

show_topic("words")
