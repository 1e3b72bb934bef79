"""What a translation must carry over unchanged: numbers in digits, and web and e-mail addresses."""

import re
import unicodedata
from collections import Counter

from attnlab.i18n import _

NAMED = 6  # in one note

_DOMAINS = "com|org|net|edu|gov|info|io|ai|app|dev|eu|de|at|ch|uk|cn|fr|co"
# Only ASCII, since Chinese sets no space after an address. The look-behind keeps a long word's search linear.
_ADDRESS = re.compile(
    rf"""(?<![\w.+-])(?:
        (?:https?://|www\.)[\w.:/?#@!$&+,;=%~-]*[\w/]
        | [\w.+-]+@[\w-]+(?:\.[\w-]+)+
        | (?:[\w-]+\.)+(?:{_DOMAINS})(?![\w-])(?:/[\w./?#&=%~-]*[\w/])?
    )""",
    re.ASCII | re.VERBOSE | re.IGNORECASE,
)
# Languages differ in their marks: 1,234.5 is 1.234,5 in German and 1 234,5 in French, and 8:45 is 8点45 in Chinese.
_GROUPED = r"\d{1,3}(?P<mark>[,. '’])\d{3}(?:(?P=mark)\d{3})*(?!\d)"
_NUMBER = rf"(?:(?<![^\s(])[-−])?(?:{_GROUPED}|\d+)(?:(?!(?P=mark))[.,:点]\d+(?![.]?\d))?"
_LIST = r"\d+(?:(?:, ?|、| )\d{1,2}(?![.:]?\d)){2,}|(?!\d+(?:\.\d{3})+(?!\.?\d))\d+(?:\.\d+){3,}"  # its order counts
_LITERAL = re.compile(rf"(?P<list>{_LIST})|(?P<date>\d+\.\d\d?\.\d+)|{_NUMBER}")
_MEASURE = re.compile(r"(\d+) ?([kcm]?m|[km]?g|m?l|[kMGT]B|[kMG]?Wh?|[kMG]?Hz|°[CF])(?![A-Za-zÀ-ž])")


def addresses(text: str) -> list[str]:
    return _ADDRESS.findall(text)


def without_addresses(text: str) -> str:
    return _ADDRESS.sub(" ", text)


def _value(number: str) -> str:
    """The same for every spelling of one number."""
    digits = re.sub(_GROUPED, lambda grouped: re.sub(r"\D", "", grouped[0]), number.replace("−", "-"), count=1)
    whole, fraction, *_rest = *re.split("[.,:点]", digits), ""
    return f"{whole.lstrip('0') if fraction or len(whole) <= 2 else whole}.{fraction.rstrip('0')}"


def _literals(text: str) -> list[tuple[str, str]]:
    """Each one's value, and its spelling in `text`."""
    found = [(each, each) for each in addresses(text)]
    for match in _LITERAL.finditer(without_addresses(text)):
        if match["list"]:
            found.append((" ".join(re.findall(r"\d+", match[0])), match[0]))
        else:  # a date's parts change places between languages
            found += [(_value(each), each) for each in (match[0].split(".") if match["date"] else [match[0]])]
    return found


def _only_in(text: str, other: str) -> list[str]:
    unmatched, spellings = Counter(value for value, _spelling in _literals(other)), []
    for value, spelling in _literals(text):
        unmatched[value] -= 1
        if unmatched[value] < 0:
            spellings.append(spelling)
    # A unit may be spelled out, so it has changed only if another symbol stands in its place.
    measures = set(_MEASURE.findall(other))
    amounts = {amount for amount, _unit in measures}
    changed = (each for each in _MEASURE.findall(text) if each[0] in amounts and each not in measures)
    return spellings + [unit for _amount, unit in changed]


def differences(source: str, output: str) -> tuple[list[str], list[str]]:
    """The numbers, unit symbols and addresses that only the source has, and those that only the output has."""
    source, output = (unicodedata.normalize("NFKC", each) for each in (source, output))  # full-width digits
    return _only_in(source, output), _only_in(output, source)


def change_note(source: str, output: str) -> str | None:
    lost, added = (
        "; ".join(each[:NAMED]) + (" …" if len(each) > NAMED else "") for each in differences(source, output)
    )
    if lost and added:
        return _("Check the numbers and addresses: the source has {lost}, but the translation has {added}.").format(
            lost=lost, added=added
        )
    if lost:
        return _("Check the numbers and addresses: the translation lacks {lost}.").format(lost=lost)
    if added:
        return _("Check the numbers and addresses: the source does not have {added}.").format(added=added)
    return None
