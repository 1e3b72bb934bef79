"""The lab as static files. Each view is recorded ahead of time, and then runs live in the visitor's browser."""
