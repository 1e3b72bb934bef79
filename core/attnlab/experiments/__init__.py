"""Each claim as data: arms, a metric and a verdict."""
