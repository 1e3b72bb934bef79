"""A lesson's formulas and pictures: checking them, and showing a step's lines as HTML."""

import base64
import binascii
import io
import re
from collections.abc import Callable, Iterable
from html import escape
from xml.etree.ElementTree import Element

from attnlab.course.lessons import Item
from attnlab.errors import LabError, first_line
from attnlab.i18n import _

LONGEST_FORMULA, MOST_PIXELS = 2000, 40_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_LAYOUT = re.compile(r"display\w*|math(variant|size)|stretchy|fence|form|accent\w*|width|(column|row|line)\w+|m..size")


def is_formula(text: str) -> bool:
    return bool(re.fullmatch(r"\$\$?[^$]+\$\$?", text))


def is_picture(text: str) -> bool:
    return bool(re.match(r"data:image/|[^|]*\.(png|jpe?g|gif|webp|svg)[\"”]?\s*(\||$)", text, re.IGNORECASE))


def _serialised(element: Element) -> str:
    """The converter's own text would let a formula's author write any HTML."""
    kept = "".join(f' {key}="{escape(value)}"' for key, value in element.items() if _LAYOUT.fullmatch(key))
    text = re.sub(r"&amp;(#x[0-9A-Fa-f]+;)", r"&\1", escape(element.text or ""))
    return f"<{element.tag}{kept}>{text}{''.join(map(_serialised, element))}</{element.tag}>"


def mathml(latex: str) -> str:
    from latex2mathml.converter import convert_to_element  # slow to import in a browser

    return _serialised(convert_to_element(latex, display="block"))


def formula(text: str, with_answer: bool) -> Item:
    latex = text.strip("$ ")
    if not latex or "$" in latex or len(latex) > LONGEST_FORMULA:
        raise LabError(_("Write one formula in LaTeX, of up to {most:,} characters.").format(most=LONGEST_FORMULA))
    braces = re.sub(r"\\.", "", latex)
    if braces.count("{") != braces.count("}"):
        raise LabError(_("The formula's braces do not pair up."))
    try:
        mathml(latex)
    except Exception as error:  # the converter has no common class for its errors
        raise LabError(_("The formula cannot be read ({cause}).").format(cause=first_line(error))) from error
    return Item("formula", latex, with_answer=with_answer)


def content_of(address: str) -> bytes:
    return base64.b64decode(address.partition(",")[2])


def picture(text: str, read: Callable[[str], bytes | None], with_answer: bool) -> Item:
    """`text` is a file's name or a data: address, and may have a description after a bar."""
    from PIL import Image

    place, _bar, description = (each.strip() for each in text.partition("|"))
    name = _("The picture") if (inline := place.startswith("data:")) else place.strip('"“”')[:200]
    try:
        content = content_of(place) if inline else read(name)
        if content is None:
            message = _("{name} is missing. Keep it in the lesson's folder, and choose both files when you load them.")
            raise LabError(message.format(name=name))
        with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image.load()
            address = f"data:{image.get_format_mimetype()};base64,{base64.b64encode(content).decode()}"
    except (OSError, SyntaxError, binascii.Error, Image.DecompressionBombError) as error:
        message = _("{name} is not a PNG, JPEG, GIF or WebP picture of up to {most} megapixels.")
        raise LabError(message.format(name=name, most=MOST_PIXELS // 10**6)) from error
    return Item("picture", address, description or ("" if inline else name), with_answer)


def bulleted(line: str) -> tuple[bool, str]:
    """Whether a line of text is an item of a list, and its words."""
    words = re.sub(r"^[-*•] +", "", line)
    return words != line, words


def items_html(shown: Iterable[Item]) -> str:
    def html(item: Item) -> str:
        if item.kind == "picture":
            return f'<img src="{item.value}" alt="{escape(item.description)}">'
        if item.kind == "formula":
            return f'<div class="formula" tabindex="0">{mathml(item.value)}</div>'
        is_bullet, words = bulleted(item.value)
        return f'<p class="{"bullet" * is_bullet}">{escape(words)}</p>'

    return "".join(map(html, shown))
