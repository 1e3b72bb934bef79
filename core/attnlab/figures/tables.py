"""Small HTML tables. Streamlit's own would read the cells as Markdown."""

from collections.abc import Iterable, Sequence
from html import escape

from attnlab.analysis.tokens import differing
from attnlab.data.text import WORD_START
from attnlab.figures import sentences, style
from attnlab.saved.snapshots import Sample

_CSS = """<style>
.lab-table {overflow:auto}
.lab-table.symbols td {word-spacing:.2em}
.lab-table.prose td {font-size:14px; line-height:1.25; padding-block:3px}
.lab-table.differences {max-height:9.6em}
.lab-table table {width:100%; border-collapse:collapse; font-size:16px; font-variant-numeric:tabular-nums}
.lab-table th {text-align:left; border-bottom:1px solid #8888}
.lab-table :is(th, td) {padding:1px 10px 1px 0; overflow-wrap:anywhere}
.lab-table.prose :is(th, td) {overflow-wrap:normal}
.lab-table.roomy td {font-size:18px; padding-block:6px}
.lab-table.roomy td:is(:first-child, :last-child), .lab-table.unbroken :is(td, th) {white-space:nowrap}
.lab-table.small-heads th {font-size:13px; font-weight:400; line-height:1.15}
.lab-table.spaced td {font-size:17px; padding-block:4px}
.lab-table.terms td:first-child {width:22%; min-width:6.5em; overflow-wrap:normal}
.lab-table.tall {max-height:420px}
.lab-table.scrolling {max-height:290px}
.lab-table .bar {background:linear-gradient(90deg, #0072b266 var(--share), transparent 0);
  min-width:5em; padding-left:3px}
</style>"""


def table_html(name: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'{_CSS}{sentences.CSS}<div class="lab-table {name}"><table><tr>{head}</tr>{body}</table></div>'


def bar_cell(text: str, share: float) -> str:
    return f'<div class="bar" style="--share:{share:.1%}">{escape(text)}</div>'


def wrong_tokens(sample: Sample, by_position: bool) -> list[bool]:
    """In a toy task each position has one right token. A translation may shift, so it is aligned first."""
    if not by_position:
        return differing(sample.output_tokens, sample.reference_tokens)
    return [[token] != sample.reference_tokens[index : index + 1] for index, token in enumerate(sample.output_tokens)]


def output_html(sample: Sample, by_position: bool) -> str:
    parts = []
    for token, wrong in zip(sample.output_tokens, wrong_tokens(sample, by_position), strict=True):
        text = token.lstrip(WORD_START) or ("␣" if wrong else "")  # a wrong space must show too
        parts.append((" " if token.startswith(WORD_START) else "") + sentences.marked(text, wrong))
    # A translation that differs from its reference need not be wrong, so it gets no verdict.
    verdict = "✓ " if sample.output_tokens == sample.reference_tokens else "✗ "
    return verdict * by_position + "".join(parts)


def coloured_name(name: str, series: int | None) -> str:
    swatch = "" if series is None else f'<span style="color:{style.SERIES_COLOURS[series]}">■</span> '
    return f"<b>{swatch}{escape(name)}</b>"
