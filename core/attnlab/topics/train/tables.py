"""A run's outputs, as tables."""

from collections.abc import Sequence
from html import escape

from attnlab.figures import sentences
from attnlab.figures.tables import output_html, table_html
from attnlab.i18n import _
from attnlab.saved.snapshots import Sample


def samples_html(samples: Sequence[Sample], by_position: bool) -> str:
    rows = ([escape(each.source), output_html(each, by_position), escape(each.reference)] for each in samples)
    if by_position:
        return table_html("samples symbols", [_("New input"), _("Output"), _("Right answer")], rows)
    return table_html("samples prose", [_("New input"), _("Output"), _("Reference")], rows)


def forgetting_html(outputs: Sequence[tuple[str, str, str]]) -> str:
    """Each is a sentence, and its translation before and after fine-tuning."""
    rows = (
        [
            escape(source),
            escape(before),
            _("the same") if after == before else sentences.words_html(after, against=before),
        ]
        for source, before, after in outputs
    )
    return table_html("prose", [_("The starting model's own example"), _("Before"), _("After")], rows)
