"""Training a model in a run folder."""
