"""A quiz as a QTI 1.2 package, which Canvas imports."""

import hashlib
import io
import re
import zipfile
from collections.abc import Sequence
from xml.etree.ElementTree import Element, tostring

from attnlab.courseware.questions import TOLERANCE, Group, Question

_QTI, _PACKAGE = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2", "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
_ANSWER = "response1"


def _tag(name: str, /, *inside: Element | str, **attributes: str) -> Element:
    element = Element(name, attributes)
    element.extend(each for each in inside if isinstance(each, Element))
    element.text = "".join(each for each in inside if isinstance(each, str))
    return element


def _material(html: str) -> Element:
    return _tag("material", _tag("mattext", html, texttype="text/html"))


def _asking(question: Question, ident: str) -> tuple[str, Element, list[Element]]:
    """Canvas's name for its kind, where the student answers, and what makes an answer right."""
    single = {"ident": _ANSWER, "rcardinality": "Single"}
    if question.choices:
        labels = (
            _tag("response_label", _material(each), ident=f"{ident}_{at}") for at, each in enumerate(question.choices)
        )
        right = [_tag("varequal", f"{ident}_{at}", respident=_ANSWER) for at in question.right]
        return "multiple_choice_question", _tag("response_lid", _tag("render_choice", *labels), **single), right
    box = _tag("response_label", ident="answer1")
    if question.number is None:
        return "essay_question", _tag("response_str", _tag("render_fib", box), **single), []
    exact, low, high = (
        _tag(test, str(round(question.number + side * TOLERANCE, 4)), respident=_ANSWER)
        for test, side in (("varequal", 0), ("vargte", -1), ("varlte", 1))
    )
    response = _tag("response_str", _tag("render_fib", box, fibtype="Decimal"), **single)
    return "numerical_question", response, [_tag("or", exact, _tag("and", low, high))]


def _item(question: Question, ident: str) -> Element:
    kind, response, right = _asking(question, ident)
    fields = {"question_type": kind, "points_possible": "1"}.items()
    metadata = (_tag("qtimetadatafield", _tag("fieldlabel", key), _tag("fieldentry", each)) for key, each in fields)

    def condition(test: Element, effect: Element, goes_on: str) -> Element:
        return _tag("respcondition", _tag("conditionvar", test), effect, **{"continue": goes_on})

    scoring = _tag(
        "resprocessing",
        _tag("outcomes", _tag("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")),
        condition(_tag("other"), _tag("displayfeedback", feedbacktype="Response", linkrefid="general_fb"), "Yes"),
        *(condition(each, _tag("setvar", "100", action="Set", varname="SCORE"), "No") for each in right),
    )
    return _tag(
        "item",
        _tag("itemmetadata", _tag("qtimetadata", *metadata)),
        _tag("presentation", _material(question.text), response),
        scoring,
        _tag("itemfeedback", _tag("flow_mat", _material(question.feedback)), ident="general_fb"),
        ident=ident,
        title=question.name,
    )


def _contents(group: Group, ident: str) -> list[Element]:
    items = [_item(each, f"{ident}_{at}") for at, each in enumerate(group.questions)]
    if not group.are_variants:
        return items
    one = _tag("selection", _tag("selection_number", "1"), _tag("selection_extension", _tag("points_per_item", "1")))
    return [_tag("section", _tag("selection_ordering", one), *items, ident=ident, title=group.name)]


def _xml(root: Element) -> bytes:
    text = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", tostring(root, "unicode"))  # XML cannot hold these
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'.encode(errors="replace")


def qti(groups: Sequence[Group], numerical_title: str) -> bytes:
    """A quiz for each lesson, and one that draws a variant of each numerical question."""
    quizzes = [(each.name, [each]) for each in groups if not each.are_variants]
    quizzes += [(numerical_title, drawn)] if (drawn := [each for each in groups if each.are_variants]) else []
    resources = []
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, (title, inside) in enumerate(quizzes):
            # Canvas takes an ident that it has seen for the same quiz, so it follows the content.
            ident = "q" + hashlib.sha256(repr((number, inside)).encode()).hexdigest()[:24]
            parts = (each for at, group in enumerate(inside) for each in _contents(group, f"{ident}_{at}"))
            quiz = _tag("assessment", _tag("section", *parts, ident="root_section"), ident=ident, title=title)
            archive.writestr(path := f"{ident}/{ident}.xml", _xml(_tag("questestinterop", quiz, xmlns=_QTI)))
            resources.append(_tag("resource", _tag("file", href=path), identifier=ident, type="imsqti_xmlv1p2"))
        schema = _tag("metadata", _tag("schema", "IMS Content"), _tag("schemaversion", "1.1.3"))
        listed = schema, _tag("organizations"), _tag("resources", *resources)
        archive.writestr("imsmanifest.xml", _xml(_tag("manifest", *listed, identifier="attention_lab", xmlns=_PACKAGE)))
    return content.getvalue()
