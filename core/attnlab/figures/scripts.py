"""JavaScript that the lab's dependencies ship, so that no page needs a network."""

import importlib.util
from functools import cache
from pathlib import Path

SCRIPTS = (
    ("bertviz", "head_view.js"),
    ("bertviz", "model_view.js"),
    ("mpld3", "js/d3.v5.min.js"),
    ("xstatic.pkg.jquery", "data/jquery.slim.min.js"),
)


@cache
def package_script(package: str, name: str) -> str:
    """Found without importing the package: BertViz's own import loads IPython."""
    spec = importlib.util.find_spec(package)
    assert spec is not None
    assert spec.origin is not None
    return (Path(spec.origin).parent / name).read_text(encoding="utf-8")


def d3_script() -> str:
    return package_script("mpld3", "js/d3.v5.min.js")
