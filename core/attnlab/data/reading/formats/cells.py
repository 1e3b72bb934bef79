"""A cell's value as text: plainly, or as its number format shows it in an English spreadsheet."""

import datetime
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

_LOCAL_DATES = ("mm-dd-yy", "m/d/yy h:mm")  # these show in the reader's own style, so they stay ISO
_PART = re.compile(
    r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|am/pm|general|(?:[#0?]+ )?[#?]+/[#?\d]+|[#0?.][#0?,.]*(?:e[-+]0+)?|y+|m+|d+|h+|s+|.',
    re.IGNORECASE,
)


def plain_text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None or isinstance(value, list | dict) or value != value else str(value)


def displayed(value: object, code: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    sections = code.split(";")
    if isinstance(value, int | float) and abs(value) < 1e100:
        own = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
        parts = _PART.findall(sections[own].replace("@", "General"))
        size = abs(Decimal(f"{value:.15g}")) * 100 ** parts.count("%")
        return ("-" if value < 0 and not own else "") + "".join(_of_a_number(size, part) for part in parts)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta) and code not in _LOCAL_DATES:
        parts = _PART.findall(sections[0])
        return "".join(_of_a_time(value, parts, at) for at in range(len(parts)))
    return plain_text(value)


def _literal(part: str) -> str:
    if part[0] == "[":  # a currency, or else a colour or a locale
        return part[2:-1].partition("-")[0] if part.startswith("[$") else ""
    return {'"': part[1:-1], "\\": part[1:], "_": " ", "*": ""}.get(part[0], part)


def _of_a_number(size: Decimal, part: str) -> str:
    if part.lower() == "general":
        return f"{size.normalize():f}"
    if part[0] not in "#0?." or part == ".":
        return _literal(part)
    if "/" in part:
        whole, below = int(size) * (" " in part), part.partition("/")[2]
        rest = Fraction(size - whole).limit_denominator(int(below) if below.isdecimal() else 10 ** len(below) - 1)
        return " ".join(str(each) for each in (whole, rest) if each) or "0"
    digits, _e, exponent = part.upper().partition("E")
    before, _point, after = digits.rstrip(",").partition(".")
    size /= 1000 ** (len(digits) - len(digits.rstrip(",")))
    with localcontext(rounding=ROUND_HALF_UP):
        if exponent:
            mantissa, _e, power = f"{size:.{len(after)}E}".partition("E")
            return f"{mantissa}E{int(power) * bool(size):+0{len(exponent)}d}"
        left, _point, right = f"{size:{',' if ',' in before else ''}.{len(after)}f}".partition(".")
    right = right.rstrip("0").ljust(after.count("0"), "0")
    return left.lstrip("0").zfill(before.count("0")) + ("." if right else "") + right


def _of_a_time(value: datetime.date | datetime.time | datetime.timedelta, parts: list[str], at: int) -> str:
    part, start = parts[at].lower(), datetime.datetime(1900, 1, 1)
    if isinstance(value, datetime.timedelta):
        if unit := {"[h": 3600, "[m": 60, "[s": 1}.get(part[:2]):
            return str(round(value.total_seconds()) // unit).zfill(len(part) - 2)
        value = start + value
    elif isinstance(value, datetime.time):
        value = datetime.datetime.combine(start, value)
    units = [
        (place, each.lower().lstrip("[")[0]) for place, each in enumerate(parts) if re.match(r"(?i)\[?[ymdhs]", each)
    ]
    before, after = [unit for place, unit in units if place < at], [unit for place, unit in units if place > at]
    minutes = before[-1:] == ["h"] or after[:1] == ["s"]  # elsewhere, m is the month
    hour = "%I" if "am/pm" in map(str.lower, parts) else "%H"
    spelled = {"yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p"}
    if part in spelled:
        return value.strftime(spelled[part])
    if number := {"d": "%d", "m": "%M" if minutes else "%m", "h": hour, "s": "%S"}.get(part[0]):
        return str(int(value.strftime(number))).zfill(min(2, len(part)))
    return _literal(parts[at])
