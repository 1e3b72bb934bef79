"""A count with its noun, for a sentence in which the count can be 1."""

from attnlab.i18n import ngettext


def steps(count: int) -> str:
    return ngettext("{count:,} step", "{count:,} steps", count)


def lines(count: int) -> str:
    return ngettext("{count:,} line", "{count:,} lines", count)


def pairs(count: int) -> str:
    return ngettext("{count:,} pair", "{count:,} pairs", count)


def sentences(count: int) -> str:
    return ngettext("{count:,} sentence", "{count:,} sentences", count)


def layers(count: int) -> str:
    return ngettext("{count:,} layer", "{count:,} layers", count)


def characters(count: int) -> str:
    return ngettext("{count:,} character", "{count:,} characters", count)


def examples(count: int) -> str:
    return ngettext("{count:,} example", "{count:,} examples", count)


def outputs(count: int) -> str:
    return ngettext("{count:,} output", "{count:,} outputs", count)


def references(count: int) -> str:
    return ngettext("{count:,} reference", "{count:,} references", count)


def hypotheses(count: int) -> str:
    return ngettext("{count:,} hypothesis", "{count:,} hypotheses", count)


def tokens(count: int) -> str:
    return ngettext("{count:,} token", "{count:,} tokens", count)


def predictions(count: int) -> str:
    return ngettext("{count:,} prediction", "{count:,} predictions", count)
