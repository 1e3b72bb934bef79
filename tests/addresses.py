"""An address for every view, and reading a view without Streamlit."""

from attnlab.experiments.claims import claims
from attnlab.figures.architecture import blocks_of
from attnlab.subjects.parts import Parts
from attnlab.topics import Topic, build, flattened
from attnlab.topics.play.tour import tour_of
from attnlab.topics.since_2017.timeline import changes
from attnlab.views.blocks import Finding
from attnlab.views.link import Link
from attnlab.views.models import Models
from attnlab.views.work import Work

BLOCKS = blocks_of(Parts())  # the paper's
WITH_A_MODEL = [
    *(("figure_1", {"block": block}) for block in BLOCKS),
    *(
        ("heads", {"view": view, "attention": kind})
        for view in ("grid", "inside", "bertviz")
        for kind in ("cross", "decoder")
    ),
    *((page, {"level": "model"}) for page in ("scaling", "positions", "residuals", "schedule")),
    *(("masks", {"level": level}) for level in ("batch", "forcing", "future")),
    *(
        ("matters", {"test": test, "heads_off": "cross-0-0,decoder-0-0"})
        for test in ("switch", "importance", "attribution", "lens")
    ),
    *(("decoding", {"way": way, "written": 16}) for way in ("tree", "sampling", "forcing", "cache")),
    *(("feed_forward", {"neurons": tab}) for tab in ("firing", "turning")),
    ("heads", {"from_token": 1}),
    ("play", {}),
    ("words", {"stage": "pieces"}),
    *(("residuals", {"level": level}) for level in ("residual", "norms")),
    ("heads", {"view": "compare"}),
    ("heads", {"view": "compare", "other_model": "multi30k-en-de"}),
]
WITHOUT = [
    *((page, {"level": "race"}) for page in ("scaling", "positions", "masks", "residuals", "schedule")),
    *(
        ("positions", {"level": level, "d_model": size, "length": 10})
        for level in ("encoding", "shift")
        for size in (8, 512)
    ),
    *(("train", {"task": task}) for task in ("copy", "sort", "addition", "dates", "en-de-quick", "shakespeare")),
    *(("cost", {"cost": tab}) for tab in ("paths", "table1", "calculator")),
    ("words", {"stage": "context"}),
    *(("by_hand", {"dimensions": size, "two_heads": "true", "causal": "true"}) for size in (2, 3, 4)),
    ("scaling", {"d_k": 1}),
    ("cost", {"slide": "route"}),
    ("by_hand", {"hidden": "result"}),
    ("residuals", {"depth": 0}),
    ("schedule", {"rates_of": "recorded/reverse"}),
    ("schedule", {"level": "smoothing", "smoothing": 0.0}),
    ("runs", {}),
    *(("since_2017", {"change": change}) for change in changes()),
    ("since_2017", {"year": 2018}),
    ("next_word", {}),
    ("matters", {"test": "patching"}),
    ("claims", {"claims": "alignment"}),
    *(("claims", {"claims": group}) for group in ("all", *claims()) if group != "races"),
]


def tab_of(page, query):
    tab = next((query[key] for key in ("view", "level", "test", "way", "stage", "cost") if key in query), None)
    return f"{page}/{tab}" if tab else page


def shown(kind, page, **settings):
    return [block for block in build(page, settings) if isinstance(block, kind)]


def findings(page, **settings):
    return [block.text for block in shown(Finding, page, **settings)]


def played(model="en-de", text=None):
    """Play's tour, as data."""
    opened = Models().open(model)
    return tour_of(opened.subject, text or opened.examples[0].source, opened.examples)


def visited(page, **settings):
    """As in the app, where a key or a value that does not apply is passed over."""
    topic = Topic(page)
    return flattened(topic.view(Link(topic.controls(), settings, Models(), Work())))
