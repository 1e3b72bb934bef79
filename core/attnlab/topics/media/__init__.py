"""Attention on pictures and speech. It appears on the page Heads, for a model that reads one of those."""
