"""The third person singular and the past of German verbs: by rule if they are weak, and else from the dictionary."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from wordfreq import zipf_frequency

_SEPARABLE = re.compile(
    r"zusammen|zurück|heraus|herein|hinzu|voraus|weiter|dar|fest|fort|her|hin|los|mit|nach|teil|vor|weg|ab|an|auf|aus|bei|ein|zu"
)
_INSEPARABLE = re.compile(r"be|emp|ent|er|ge|miss|ver|zer|über|unter|wider|um|durch|hinter")
_EITHER = "um", "durch", "unter", "über", "wider"


@dataclass(frozen=True)
class Verb:
    infinitive: str
    participle: str
    prefix: str  # which goes to the end of a main clause
    third: str  # these two are without the prefix
    past: str

    @property
    def plural(self) -> str:
        return self.infinitive.removeprefix(self.prefix)

    @property
    def with_zu(self) -> str:
        return f"{self.prefix}zu{self.plural}" if self.prefix else f"zu {self.infinitive}"


def _strong(base: str, listed: Mapping[str, Sequence[str]]) -> tuple[str, str] | None:
    onset = re.split("[aeiouäöü]", base.removeprefix(found[0]) if (found := _INSEPARABLE.match(base)) else base)[0]
    forms = [each for each in listed.get(base, ()) if each.isalpha() and each != base and onset[:1] in each]
    for third, past in pairwise(forms):
        if third.endswith("t") and third != past and not past.endswith(("en", "st")):
            return third, past
    if found and (stem := _strong(base.removeprefix(found[0]), listed)):
        return found[0] + stem[0], found[0] + stem[1]
    return None


def _prefix(infinitive: str, participle: str, listed: Mapping[str, Sequence[str]]) -> str:
    """The participle shows it by the "ge" that follows it, unless the verb takes no "ge", as in vorbereitet."""
    starts = [infinitive[:at] for at in range(2, len(infinitive))]
    before_ge = [each for each in starts if participle.startswith(f"{each}ge{infinitive[len(each)]}")]
    if before_ge and (before_ge[0] in _EITHER or not _INSEPARABLE.fullmatch(before_ge[0])):
        return before_ge[0]
    found = _SEPARABLE.match(infinitive)
    return found[0] if found and participle.startswith(found[0]) and infinitive[found.end() :] in listed else ""


def conjugated(infinitive: str, participle: str, listed: Mapping[str, Sequence[str]]) -> Verb | None:
    """None if the forms are unknown, or if German text does not have them."""
    prefix = _prefix(infinitive, participle, listed)
    base = infinitive.removeprefix(prefix)
    stem = base.removesuffix("n").removesuffix("e")
    weak = next((each for each in (stem + "t", stem + "et") if participle.endswith(each)), None)
    forms = (weak, weak + "e") if weak else _strong(base, listed)
    if not forms or not zipf_frequency(forms[0], "de"):
        return None
    return Verb(infinitive, participle, prefix, *forms)
