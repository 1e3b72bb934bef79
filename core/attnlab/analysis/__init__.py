"""Measurements of traces and of model sizes."""
