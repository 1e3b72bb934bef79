"""A page's data, with each large part stored once, since the states of a view are nearly identical."""

import json
from typing import Any

from attnlab.web.nodes import as_json

SMALLEST_SHARED, DIGITS = 120, 5


def packed(content: Any) -> str:
    """JSON that is safe inside <script>: a list of parts with the root last. {"$": N} refers to part N."""
    places: dict[str, int] = {}

    def spelled(value: Any) -> str:
        if isinstance(value, dict):
            text = "{" + ",".join(f"{json.dumps(key)}:{spelled(each)}" for key, each in value.items()) + "}"
        elif isinstance(value, list) and not all(isinstance(each, int | float | None) for each in value):
            text = "[" + ",".join(map(spelled, value)) + "]"
        else:
            text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        return text if len(text) < SMALLEST_SHARED else f'{{"$":{places.setdefault(text, len(places))}}}'

    plain = json.loads(as_json(content), parse_float=lambda each: float(f"{float(each):.{DIGITS}g}"))
    whole = spelled(plain)
    return f"[{','.join([*places, whole])}]".replace("<", "\\u003c")
