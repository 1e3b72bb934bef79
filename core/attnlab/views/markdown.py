"""Users' text inside Markdown."""

import re


def plain(text: str) -> str:
    """`text` for a Streamlit label, which is Markdown, so that it shows as typed."""
    # Escapes stop Markdown itself. A word joiner stops what Streamlit does afterwards: emoji codes, arrows, links.
    return re.sub(
        r"[!-/:-@\[-`{-~]", lambda mark: "\\" + mark[0] + ("\u2060" if mark[0] in ":<>-@~=" else ""), text
    ).replace("www\\.", "www\u2060\\.")
