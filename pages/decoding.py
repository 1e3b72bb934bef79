"""From probabilities to a sentence: beam search, sampling, and the cache that makes both cheap."""

from attnlab.ui.widgets.page import show_topic

show_topic("decoding")
