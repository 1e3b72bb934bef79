"""Take the README's screenshots from the real app."""

from pathlib import Path

from harness import open_lab

with open_lab() as (lab, _server):
    for name in ("heads", "train"):
        page = lab.open(name)
        page.wait_for_timeout(2000)
        page.screenshot(path=Path(__file__).parent.parent / "docs" / "images" / f"{name}.png")
