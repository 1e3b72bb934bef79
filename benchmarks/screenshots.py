"""Take the README's screenshots, and its animation, from the real app."""

import io
from itertools import accumulate
from pathlib import Path
from typing import Any

from harness import open_lab
from PIL import Image

from attnlab.topics.play.tour import tour_of
from attnlab.views.models import Models

RECORDED = ("scores", "values", "everyone", "cross", "guess", "loop", "done")
FRAME, GLIDE = 0.2, 1.4  # seconds
SEEK = "(slider, time) => {slider.value = time; slider.dispatchEvent(new Event('input'))}"
FOLDER = Path(__file__).parent.parent / "docs" / "images"
STILLS = {
    "heads": ("heads", {}),
    "train": ("train", {}),
    "by_hand": ("by_hand", {}),
    "claims": ("claims", {"claims": "contest"}),
    "heads-zh": ("heads", {"lang": "zh"}),
}


def picture(lab: Any) -> Image.Image:
    lab.settle().wait_for_timeout(1200)
    return Image.open(io.BytesIO(lab.page.screenshot())).convert("RGB")


def recording(lab: Any) -> list[Image.Image]:
    """Some scenes of Play. It draws whatever moment its slider names, so no frame is dropped."""
    page, frames = lab.open("", present="true"), []
    tour = tour_of((opened := Models().open("en-de")).subject, opened.examples[0].source, opened.examples)
    lengths = [shot.seconds for scene in tour.scenes.values() for shot in scene.shots]
    shots = [(name, shot) for name, scene in tour.scenes.items() for shot in scene.shots]
    for (name, shot), start in zip(shots, accumulate(lengths, initial=0.0), strict=False):
        count = round(min(shot.seconds, GLIDE) / FRAME) if name in RECORDED else 0
        for frame in range(1, count + 1):
            page.get_by_role("slider", name="Time").evaluate(SEEK, start + min(frame * FRAME, shot.seconds - 0.03))
            frames.append(Image.open(io.BytesIO(page.locator(".lab-play").screenshot())).convert("RGB"))
            frames[-1].info["duration"] = 1000 * (FRAME + (frame == count) * min(1.2, max(0, shot.seconds - GLIDE)))
    return [frames[-1], *frames[:-1]]  # the finished picture first, for a reader who sees no animation


with open_lab() as (lab, _server):
    for name, (address, query) in STILLS.items():
        lab.open(address, **query)
        picture(lab).quantize(dither=Image.Dither.NONE).save(FOLDER / f"{name}.png", optimize=True)
    frames = recording(lab)
    size = 800, 800 * frames[0].height // frames[0].width
    first, *others = (
        each.resize(size, Image.Resampling.LANCZOS).quantize(96, dither=Image.Dither.NONE) for each in frames
    )
    durations = [each.info["duration"] for each in frames]
    first.save(FOLDER / "tour.gif", save_all=True, append_images=others, duration=durations, loop=0, optimize=True)
