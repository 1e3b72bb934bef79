"""The model, and what it reads: a sentence, a picture or a sound. These follow a visitor from page to page."""

from collections.abc import Generator
from dataclasses import replace
from functools import partial
from html import escape
from pathlib import Path

from attnlab.data.media import MediaFile
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.views.blocks import Block, Button, Caption, Html, Popover, Row, Upload, View, Widget
from attnlab.views.controls import Box, Controls, Menu, ModelMenu, SentenceBox
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.models import OpenModel, default_model, require


def model_control() -> Controls:
    return {"model": ModelMenu(_("Model"), default=default_model())}


def source_controls() -> Controls:
    hint, label = _("Type a sentence and press Enter"), _("The decoder reads this in place of the model's translation")
    return model_control() | {
        "text": SentenceBox(_("Sentence"), of=("model",), always=True, hint=hint),
        "target": Box(label, place="inline", of=("text",), width=480),
    }


def media_control() -> Controls:
    return {"media": Menu(_("Example"), place="inline", labelled=False, of=("model",))}


def chosen_model(link: Link, *required: Ability, any_source: bool = False) -> OpenModel:
    """Raises `Declined` if it lacks an ability."""
    opened = link.models.follow(link.get("model"))
    require(opened.subject, *required if any_source else (Ability.TEXT, *required))
    return replace(opened, required=required)


def source_box(link: Link, opened: OpenModel, own_target: bool) -> Generator[Block, None, tuple[str, str]]:
    """Returns the text and the target."""
    if opened.subject.reads != "text":
        return (yield from _media_box(link, opened)), ""
    text = link.get("text", default=opened.examples[0].source if opened.examples else "")
    target = link.get("target") if own_target else ""
    opened.subject.expect(text)
    examples = [
        Button(plain(each.source), {"text": each.source}, key=f"example_{number}", look="tertiary")
        for number, each in enumerate(opened.examples)
    ]
    row = [Widget("text"), Popover(_("Examples"), "examples_open", examples, closes=True, disabled=not examples)]
    if prefix := opened.subject.prefix_for(text):
        hint = escape(_("The lab puts this before your sentence, to tell the model its task."))
        row.insert(0, Html(f'<span class="prefix" title="{hint}">{escape(prefix)}</span>', fitted=True))
    if own_target:  # a box that is drawn while closed would send a discarded target again
        row.append(Popover(_("Your own target"), "target_open", lambda: [Widget("target")], closes=True))
    yield Row(row)
    return text, target


def _media_box(link: Link, opened: OpenModel) -> Generator[Block, None, MediaFile]:
    """An example by its name, or else an upload. A link can name no other file."""
    titles = {
        "grace_hopper": "Grace Hopper",
        "clock_and_mug": _("A clock and a mug"),
        "a_sentence": _("A sentence"),
        "with_pauses": _("Counting, and a title"),
    }
    names = {str(each.source): titles[Path(each.source).stem] for each in opened.examples}
    asked = (each for each in (link.now("media"), link.asked("media")) if each and each not in names)
    own = {each: Path((link.models.uploaded(each) or [each])[0]).name for each in asked}
    name, seeing = link.get("media", own | names, next(iter(names))), opened.subject.reads == "patches"
    label = _("Your own picture") if seeing else _("Your own sound")
    offer = Popover(label, "own_media", partial(_media_upload, seeing), icon="upload", closes=True)
    yield Row([Widget("media"), offer], "sentence-media")
    if files := link.models.uploaded(name):
        return MediaFile(Path(files[0]), opened.subject.reads)
    if not (example := opened.example(name)):
        raise LabError(_("That picture or sound is not here. Choose an example, or upload it again."))
    assert isinstance(example.source, MediaFile)
    return example.source


def _media_upload(seeing: bool) -> View:
    label = (
        _("JPEG, PNG, WebP, GIF, TIFF or BMP") if seeing else _("A sound file of up to 30 seconds, such as WAV or MP3")
    )
    yield Upload(label, "media_file", lambda upload: {"media": upload}, "picture" if seeing else "sound")
    yield Caption(
        _(
            "It is stored on the computer that runs the lab, and goes nowhere else. A browser offers the camera and "
            "the microphone only on that computer, or over HTTPS."
        )
    )
