"""The one claim that is judged over sentences, and not over seeds: attention is alignment."""

from html import escape

from attnlab.experiments.alignment_record import AlignmentRecord
from attnlab.figures.head_scores import errors_figure
from attnlab.i18n import _
from attnlab.topics.claims.rows import PlainRow
from attnlab.views.blocks import Caption, Chart, Finding, View
from attnlab.views.run_words import state_badge
from attnlab.views.verdicts import verdict_sentence


def statement() -> str:
    return _("Attention is alignment")


def alignment_row() -> PlainRow:
    best = AlignmentRecord.shipped().held_out["best"]
    figures = _("{first} and {second}").format(first=f"<b>{best.error:.0%}</b>", second=f"<b>{best.diagonal:.0%}</b>")
    compared = _(
        "error rates of the best head and of the diagonal baseline; the head is better by {low:.0f} to {high:.0f} "
        "points (95% interval)"
    )
    compared = compared.format(low=100 * best.lead[0], high=100 * best.lead[1])
    published = f"{escape(_('Earlier work'))}<br><small>Bahdanau et al. 2014; Chen et al. 2020</small>"
    return PlainRow(
        [f"<b>{escape(statement())}</b>", published, f"{figures}<br><small>{escape(compared)}</small>"], best.verdict
    )


def alignment_view() -> View:
    record = AlignmentRecord.shipped()
    best, names = (
        record.held_out["best"],
        {"predicted": _("Best head, for the word predicted"), "read": _("Best head, for the word read")},
    )
    finding = _(
        "The best head's error rate is {read:.0%} for the word read and {predicted:.0%} for the word predicted. The "
        "diagonal baseline's is {diagonal:.0%}."
    )
    rates = {way: each.error for way, each in record.held_out.items()}
    yield Finding(f"{verdict_sentence(statement(), best.verdict)} {finding.format(diagonal=best.diagonal, **rates)}")
    errors = {
        f"{name} ({record.held_out[way].layer}·{record.held_out[way].head})": record.held_out[way].error
        for way, name in names.items()
    }
    yield Chart(
        errors_figure(errors | {_("The diagonal"): best.diagonal}, _("Alignment error rate: lower is better")),
        "claims_alignment",
    )
    method = _(
        "The cross attention heads of en-de, on 100 Europarl pairs that Ergun Biçici aligned (2011). Half of the pairs "
        "choose the head, and half score it. The diagonal baseline links the words in order. The claim holds if the "
        "95% bootstrap interval of the head's lead is above zero. The text is lower-cased, which this model is not "
        "used to, and a head links each target word to only one source word."
    )
    yield Caption(method)
    yield Caption(f"{state_badge('recorded')} `{record.command}` · " + _("bootstrap seed 0"))
