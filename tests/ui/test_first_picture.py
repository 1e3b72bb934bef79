import json
import subprocess
import sys

import pytest

from addresses import shown
from attnlab.ui.shell.first_picture import TOUR
from attnlab.views.blocks import Player
from support import environment


def test_the_recorded_tour_is_todays():
    """If not, run benchmarks/record_tour.py."""

    def outline(text):
        scenes = [scene for _name, own in json.loads(text)["chapters"] for scene in own]
        return json.loads(text)["rows"], [(each["id"], len(each["shots"]), each["caption"][:15]) for each in scenes]

    assert outline(TOUR.read_text(encoding="utf-8")) == outline(shown(Player, "play")[0].tour)


@pytest.mark.parametrize(
    ("modules", "slow"),
    [
        ("attnlab.ui.shell.first_picture", {"torch"}),
        ("attnlab.ui.shell.every_page, attnlab.ui.widgets.page, attnlab.ui.widgets.player", set()),
    ],
)
def test_the_start_imports_only_what_it_needs(modules, slow):
    command = [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"]
    loaded = subprocess.run(command, env=environment(), capture_output=True, text=True, check=True).stdout.split()
    assert not {*slow, "transformers", "captum", "matplotlib"} & set(loaded)
