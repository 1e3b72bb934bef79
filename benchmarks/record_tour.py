"""Record the tour that the home page shows while the model loads. Run it when `en-de` or Play has changed."""

from attnlab.topics import build
from attnlab.ui.shell.first_picture import TOUR
from attnlab.views.blocks import Player

player = next(block for block in build("play", {}) if isinstance(block, Player))
TOUR.write_text(player.tour, encoding="utf-8")
