"""A stored lesson may hold an address that has moved since. This gives the address of that view today."""

from collections.abc import Mapping

MOVED_PAGES = ("compare",)
# The keys that only a whole view reads.
_OF_THE_WHOLE = {
    "words": {"sense", "sense_1", "sense_2", "sense_3"},
    "descendants": {"tired", "wide", "pronoun", "noun", "rank_by", "figure"},
}
_FIRST_COMPARED, _SECOND_COMPARED = "The dog bites the man.", "The man bites the dog."


def current_address(page: str, settings: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    settings = dict(settings)
    if page == "heads" and settings.pop("swap", "") == "true":
        settings |= {"sentences_source": "2", "sentences_target": "1"}
    if page == "heads" and settings.get("view") == "search":
        settings["view"] = "grid"
    if page == "compare":
        opening = {} if "model" in settings else {"text": _FIRST_COMPARED}
        if opening and "other_model" not in settings and settings.get("text") != _SECOND_COMPARED:
            opening["other_text"] = _SECOND_COMPARED
        return "heads", opening | settings | {"view": "compare"}
    if page == "words" and settings.get("stage") in ("residual", "norms"):
        settings["level"] = settings.pop("stage")
        return "residuals", settings
    if settings.get("level") == "":  # Figure 1 linked to pages with this
        del settings["level"]
    if page == "claims" and settings.get("claims") == "races":
        settings["claims"] = "all"
    if page == "next_word":  # it keeps a model and a text of its own
        settings = {{"model": "writer", "text": "prompt"}.get(key, key): value for key, value in settings.items()}
    if page == "cost" and settings.get("cost") == "table1" and "longest" in settings:
        settings.setdefault("timed", "here")
    has_slides = (
        settings.get("stage") == "context" if page == "words" else settings.get("habit", "pronoun") == "pronoun"
    )
    if has_slides and not _OF_THE_WHOLE.get(page, set()).isdisjoint(settings):
        settings.setdefault("slide", "all")
    return page, settings
