"""Models that can be asked to translate, and be traced."""
