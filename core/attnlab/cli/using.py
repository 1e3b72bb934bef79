"""Commands that use a trained model."""

import importlib.util
import json
import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from attnlab.cli.options import Beam, Device, Encoding, Model, tell
from attnlab.config import ModelConfig
from attnlab.data.reading.aligned import read_aligned
from attnlab.data.text import read_lines, stream_lines
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.outputs import output_format, require_writable, save_output
from attnlab.trace import Site

if TYPE_CHECKING:
    from attnlab.subjects.subject import Subject


def translate(
    text: Annotated[list[str] | None, typer.Argument(help="Sentences. By default, standard input.")] = None,
    file: Annotated[Path | None, typer.Option("--input", help="A file with one sentence a line.")] = None,
    model: Model = "en-de",
    beam: Beam = 4,
    encoding: Encoding = "utf-8-sig",
    device: Device = None,
) -> None:
    """Translate: one line out for each line in."""
    from attnlab.subjects.finding import model_folder
    from attnlab.subjects.own_translator import LINES_AT_ONCE
    from attnlab.subjects.quick_loading import load_quickly

    lines: Iterable[str]
    at_once = LINES_AT_ONCE
    if text and file:
        raise LabError(_("Give sentences or --input, not both."))
    if text:
        lines = [line for each in text for line in each.split("\n")]
    elif file:
        lines = read_lines(file, encoding)
    else:
        at_once = 1 if sys.stdin.isatty() else at_once  # someone who types wants each answer now
        lines = stream_lines(sys.stdin.buffer, _("Standard input"), encoding)
    model_folder(model)  # a wrong name is reported before the wait for input
    first = list(islice(lines := iter(lines), at_once * (at_once > 1)))
    is_long = len(first) == LINES_AT_ONCE  # enough to repay the start of a GPU
    translator = load_quickly(model, device or ("auto" if is_long else None))
    sources, lines = tee(_noting_unseen(chain(first, lines), translator))
    for number, translation in enumerate(translator.stream(lines, beam, at_once), 1):
        print(translation, flush=True)
        for note in translator.output_notes(next(sources), translation):
            tell(_("Line {number}: {note}").format(number=number, note=note))


def _noting_unseen(lines: Iterable[str], translator: "Subject") -> Iterator[str]:
    noted: set[str] = set()
    for number, line in enumerate(lines, 1):
        if not noted.issuperset(unseen := translator.unseen(line)):
            noted.update(unseen)
            tell(_("Line {number}: {note}").format(number=number, note=translator.unseen_note(line)))
        yield line


def generate(
    text: Annotated[str, typer.Argument(help="The start of the text.")],
    model: Model = "shakespeare",
    tokens: Annotated[int, typer.Option(help="How many to add.")] = 200,
    temperature: Annotated[float | None, typer.Option(help="0 is greedy.", show_default="0.8; with --chat, 0")] = None,
    top_k: Annotated[int, typer.Option(help="Draw from this many tokens. 0 is no limit.")] = 0,
    top_p: Annotated[float, typer.Option(help="Draw from the fewest tokens that reach this share.")] = 1.0,
    seed: int = 0,
    device: Device = None,
    chat: Annotated[bool, typer.Option("--chat", help="Ask it in the chat template, and print the answer.")] = False,
) -> None:
    """Continue a text with a decoder-only model, or put a question to a tuned one."""
    from attnlab.subjects.quick_loading import load_quickly

    writer = load_quickly(model, device)
    for note in filter(None, [writer.unseen_note(text.replace("\n", " ")), None if chat else writer.space_note(text)]):
        tell(note)
    write, usual = (writer.chat, 0.0) if chat else (writer.generate, 0.8)
    print(
        write(
            text, tokens, temperature=usual if temperature is None else temperature, top_k=top_k, top_p=top_p, seed=seed
        )
    )


def inspect(
    output: Annotated[Path, typer.Option(help="A .json, .npz, .csv, .html, .svg, .pdf or .png file.")],
    text: Annotated[str | None, typer.Argument(help="The sentence to trace.")] = None,
    image: Annotated[Path | None, typer.Option(help="In place of a sentence: a picture.")] = None,
    audio: Annotated[Path | None, typer.Option(help="Or a sound of up to 30 seconds.")] = None,
    model: Annotated[
        str | None, typer.Option(help="By default en-de, or ViT for a picture, or Whisper for a sound.")
    ] = None,
    target: Annotated[str | None, typer.Option(help="By default, the model's own translation.")] = None,
    attention: Annotated[str | None, typer.Option(help="encoder, decoder or cross. Pictures default to cross.")] = None,
    layer: Annotated[int | None, typer.Option(help="With --head: one head, not all. Layers count from 0.")] = None,
    head: Annotated[str | None, typer.Option(help="A number from 0, mean or max.")] = None,
    words: Annotated[bool, typer.Option("--words", help="Merge word pieces into words.")] = False,
    device: Device = None,
) -> None:
    """Save the attention of one sentence, as numbers or as a picture."""
    from attnlab.data.media import read_picture, read_sound
    from attnlab.exports.traces import MEDIA_TYPES, View
    from attnlab.exports.traces import export as as_file
    from attnlab.subjects.hub.catalogue import VIT, WHISPER
    from attnlab.subjects.quick_loading import load_quickly

    extension = output_format(output, MEDIA_TYPES)
    if (layer is None) != (head is None):
        raise LabError(_("Give --layer and --head together."))
    if extension in ("json", "npz") and (attention or head or words):
        raise LabError(_("A .json or .npz file holds the whole trace. Leave out the options that choose a view."))
    chosen = None if layer is None or head is None else (layer, int(head) if head.isdecimal() else head)
    if (text, image, audio).count(None) != 2:
        raise LabError(_("Give one of these: a sentence, --image or --audio."))
    asked = []
    if audio and attention == "encoder":  # too large to hold whole
        if chosen is None:
            raise LabError(_("Whisper's encoder is saved one head at a time. Give --layer and --head."))
        asked = [Site("encoder", chosen[0], "self", "weights")]
    require_writable(output)
    if image:  # before the model loads, which takes long
        read_picture(image.expanduser())
    if audio:
        read_sound(audio.expanduser(), 16_000)
    usual = VIT if image else WHISPER if audio else "en-de"
    trace = load_quickly(usual if model is None else model, device).trace(
        text, target, image=image, audio=audio, record=asked
    )
    exported = as_file(trace, extension, View(attention, chosen, words))
    for note in (*trace.notes, *exported.notes):
        tell(note)
    save_output(output, exported.content)
    print(trace.target)


def tour(
    text: Annotated[str, typer.Argument(help="The sentence to follow, of up to about 20 pieces.")],
    output: Annotated[Path, typer.Option(help="An .html file.")],
    model: Model = "en-de",
    device: Device = None,
) -> None:
    """Save Play, the animation of one sentence's way through the model, as a file that plays offline."""
    from attnlab.subjects.finding import model_folder
    from attnlab.subjects.loading import load_model
    from attnlab.topics.play.tour import NEEDS, tour_html, tour_of
    from attnlab.views.models import opened_folder, require

    if output.suffix.lower() not in (".html", ".htm"):
        raise LabError(_("A tour is a web page, so --output must end in .html."))
    require(subject := load_model(model, device), *NEEDS)
    played = tour_of(subject, text, opened_folder(model_folder(model), lambda: subject).examples)
    for note in played.notes:
        tell(note)
    save_output(output, tour_html(played).encode())
    print(output)


def evaluate(
    source: Annotated[Path | None, typer.Option(help="Sentences to translate, one a line.")] = None,
    reference: Annotated[Path | None, typer.Option(help="Their right translations, line by line.")] = None,
    test_set: Annotated[str | None, typer.Option(help="A named set, such as multi30k-test2016.")] = None,
    model: Model = "en-de",
    beam: Beam = 4,
    length_penalty: Annotated[float | None, typer.Option(help="The search's α. By default, the model's own.")] = None,
    language: Annotated[str, typer.Option(help="The references' language code, for tokenised_bleu.")] = "de",
    encoding: Encoding = "utf-8-sig",
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    device: Device = None,
) -> None:
    """Score a model's translations with cased sacreBLEU, lower-cased tokenised BLEU and chrF."""
    from attnlab.data.datasets import load_test_set
    from attnlab.data.metrics import is_chinese, score
    from attnlab.data.trees import Tree, bracket_scores
    from attnlab.subjects.loading import load_model
    from attnlab.subjects.searcher import Searcher

    if source and reference and not test_set:
        pairs = read_aligned(source, reference, encoding)
    elif test_set and not (source or reference):
        pairs = load_test_set(test_set)
    else:
        raise LabError(_("Give --source and --reference, or else --test-set."))
    if not (language.isascii() and language.isalpha() and len(language) == 2):
        raise LabError(_("--language takes a two-letter code such as de or fr, not '{text}'.").format(text=language))
    translator = load_model(model, device)
    if length_penalty is not None:
        if not isinstance(translator, Searcher):
            raise LabError(_("--length-penalty applies only to a model that translates."))
        translator.length_penalty = ModelConfig(
            length_penalty=length_penalty
        ).length_penalty  # checked as the setting is
    outputs = translator.translate([text for text, _reference in pairs], beam)
    kept = [index for index, pair in enumerate(pairs) if any(pair)]  # a line blank in both files is no sentence
    references = [pairs[index][1] for index in kept]
    moses_language = None if is_chinese(references) else language.lower()
    if moses_language and importlib.util.find_spec("sacremoses") is None:
        tell(_("tokenised_bleu is left out. It needs: pip install sacremoses"))
        moses_language = None
    written = [outputs[index] for index in kept]
    scores = score(written, references, moses_language)
    if all(map(Tree.read, references)):
        scores = bracket_scores(written, references) | scores
    if as_json:
        print(json.dumps(scores))
        return
    for name, value in scores.items():
        if not name.endswith("_margin"):
            margin = f" ± {scores[f'{name}_margin']:.2f}" if f"{name}_margin" in scores else ""
            print(f"{name:15} {value:.2f}{margin}" if isinstance(value, float) else f"{name:15} {value}")


class Engine(StrEnum):
    MARIAN = "marian"
    CTRANSLATE2 = "ctranslate2"


def export(
    output: Annotated[Path, typer.Option(help="A new or empty folder.")],
    model: Model = "en-de",
    engine: Annotated[
        Engine, typer.Option("--format", help="marian is for `transformers`.", case_sensitive=False)
    ] = Engine.MARIAN,
) -> None:
    """Write a model of the paper's architecture as a folder for another engine, and print its path."""
    from attnlab.subjects.ctranslate import ctranslate2_files
    from attnlab.subjects.exporting import export_folder
    from attnlab.subjects.finding import model_folder
    from attnlab.subjects.loading import load_model
    from attnlab.subjects.marian import marian_files

    files_of = marian_files if engine == Engine.MARIAN else ctranslate2_files
    export_folder(files_of, load_model(model, "cpu"), model_folder(model) / "README.md", output)
    print(output)
