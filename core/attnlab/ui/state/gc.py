"""Garbage collection of the objects that earlier Streamlit reruns left."""

import gc

import psutil

GROWTH_BYTES = 100e6

_after_collecting = 0


def freeze_library_objects() -> None:
    """Call after importing the libraries and before loading a model. Collections then skip the libraries' objects."""
    gc.freeze()


def collect_if_grown() -> None:
    """A reference cycle keeps a page's model and trace alive after a rerun, and Python collects by object count, not
    by bytes. Streamlit's own collection after every rerun is off, since it costs more than the rerun."""
    global _after_collecting
    if psutil.Process().memory_info().rss > _after_collecting + GROWTH_BYTES:
        gc.collect()
        _after_collecting = psutil.Process().memory_info().rss
