"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.recipes.proposal import RECIPE as CUSTOM
from attnlab.trace import ATTENTIONS
from attnlab.views.controls import Buttons, Controls, Menu, NumberBox, Slider
from attnlab.views.corpus_reading import ReadingKeys, reading_controls
from attnlab.views.heads import attention_choices
from attnlab.views.parts import part_controls
from attnlab.views.run_words import setting_labels, task_names

KEYS = ReadingKeys("corpus", "encoding", "sheet_name", "header", "source_column", "target_column")
RECORDED = "recorded"  # the value of `run` for a task's recorded run, or for the corpus before training


def tasks() -> dict[str, str]:
    return task_names() | {CUSTOM: _("Your corpus")}


def controls() -> Controls:
    boxes = {key: NumberBox(label, place="inline", options={key: label}) for key, label in setting_labels().items()}
    return {
        "run": Menu(_("Show")),
        "task": Buttons(_("Task"), tasks(), "reverse", place="inline", labelled=False),
        "step": Slider(_("Training step"), of=("run",)),
        "attention": Buttons(_("Attention"), attention_choices(ATTENTIONS), place="inline", labelled=False),
        **boxes,
        **part_controls("model.", place="inline"),
        # A model this small runs faster on a CPU than it can be handed to a GPU.
        "device": Menu(_("Device"), default="cpu", place="inline", labelled=False, width=110),
        **reading_controls(KEYS),
        "start_from": Menu(_("Start from"), place="inline", always=False),
    }
