"""The menu of pages, and the section of the paper that each page covers."""

from collections.abc import Collection

from attnlab.i18n import _

PAPER_SECTIONS = {
    **dict.fromkeys(("play", "figure_1", "descendants", "since_2017"), "3"),
    **{"words": "3.4", "by_hand": "3.2.1", "heads": "3.2.2", "scaling": "3.2.1", "positions": "3.5"},
    **{"masks": "3.2.3", "residuals": "3.1", "decoding": "6.1", "train": "5", "runs": "5", "schedule": "5.3"},
    **{"matters": "6.2", "claims": "6", "cost": "4", "feed_forward": "3.3", "next_word": "3.4"},
}

LECTURE = (  # the order in which the lessons meet the pages
    *("play", "words", "by_hand", "heads", "scaling", "positions", "masks", "residuals", "feed_forward", "figure_1"),
    *("decoding", "train", "schedule", "runs", "matters", "claims", "cost", "next_word", "descendants", "since_2017"),
    "lessons",
)


def paper_address(section: str) -> str:
    """arXiv's web version, where section 3.2.1 is #S3.SS2.SSS1."""
    anchor = ".".join("S" * depth + number for depth, number in enumerate(section.split("."), 1))
    return "https://arxiv.org/html/1706.03762v7" + (f"#{anchor}" if section else "")


def sections(in_a_classroom: bool = False) -> dict[str, dict[str, str]]:
    """By menu group, the title of each file in pages/. The first entry is the home page."""
    classroom = {"classroom": _("Classroom"), "vote": _("Vote")} if in_a_classroom else {}
    return {
        _("Start here"): {"play": _("Play"), "figure_1": _("Figure 1"), "glossary": _("Glossary")},
        _("Lessons"): {"lessons": _("Lessons"), **classroom},
        _("The parts"): {
            "words": _("Words"),
            "by_hand": _("By hand"),
            "heads": _("Heads"),
            "scaling": _("Scaling (√d_k)"),
            "positions": _("Positions"),
            "masks": _("Masks"),
            "residuals": _("Residuals"),
            "feed_forward": _("Feed-forward"),
            "decoding": _("Decoding"),
        },
        _("Training"): {"train": _("Train"), "runs": _("Runs"), "schedule": _("Schedule and smoothing")},
        _("Experiments"): {"matters": _("What matters?"), "claims": _("Claims"), "cost": _("Cost")},
        _("Since 2017"): {"since_2017": _("Since 2017"), "next_word": _("Next word"), "descendants": _("BERT and GPT")},
    }


def titles() -> dict[str, str]:
    return {page: title for group in sections().values() for page, title in group.items()}


def paper_link(page: str) -> tuple[str, str]:
    """Its label and its address."""
    section = PAPER_SECTIONS.get(page, "")
    label = _("In the paper: section {section}").format(section=section) if section else _("Read the paper")
    return label, paper_address(section)


def next_page(page: str, without: Collection[str] = ()) -> tuple[str, str]:
    """The page to read next, and the label of a link to it."""
    names = [name for name in LECTURE if name not in without]
    following = names[(names.index(page) + 1) % len(names)] if page in names else "lessons"
    return following, _("Next: {page}").format(page=titles()[following])
