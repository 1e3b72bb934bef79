"""Record Play's training step, which the app shows until PyTorch has loaded. Run it when a default model changes."""

from attnlab.topics.play.journey import Journey
from attnlab.topics.play.learning import RECORD, Learning
from attnlab.views.models import DEFAULT_MODELS, Models

for opened in map(Models().open, DEFAULT_MODELS.values()):
    journey = Journey.of(opened.subject, opened.examples[0].source)
    (opened.folder / RECORD).write_bytes(Learning.of(opened.subject, journey, opened.examples).record())
