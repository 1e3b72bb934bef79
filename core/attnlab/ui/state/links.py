"""State that lives in the URL, so that a link reopens the view. It also follows a visitor from page to page.

Streamlit's own `bind="query-params"` stores a choice's label, which changes with the language, and not its id.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st

from attnlab.storage import bundled
from attnlab.views.blocks import Values
from attnlab.views.controls import Control, Controls
from attnlab.views.spelling import spelling


def declare(controls: Controls) -> None:
    """Notes which keys depend on which. Every page that this visitor has opened has done so."""
    for key, control in controls.items():
        for other in control.of:
            st.session_state.setdefault("dependents", {}).setdefault(other, set()).add(key)


def _dependents(keys: Iterable[str]) -> set[str]:
    direct = {each for key in keys for each in st.session_state.get("dependents", {}).get(key, ())}
    return direct | _dependents(direct) if direct else direct


def _kept() -> dict[str, Any]:
    """Streamlit forgets a widget's value on a page without that widget."""
    return st.session_state.setdefault("kept", {})


def linked(key: str, control: Control) -> Any:
    """The value of `key`, made ready for a widget with that key. An unknown choice gives the default."""
    default = control.default
    before, in_url = _kept().get(key), st.query_params.get(key)
    value = st.session_state.get(key, default if before is None else before)
    if in_url is not None and (before is None or in_url != spelling(before)):  # a new link, or Back
        value = in_url
    value = default if value is None or (held := control.held(value)) is None else held
    st.session_state[key] = _kept()[key] = value
    wanted = spelling(value) if control.always or value != default else None
    if wanted is None and in_url is not None:
        del st.query_params[key]
    elif wanted is not None and wanted != in_url:
        st.query_params[key] = wanted
    return value


def remembered(key: str) -> Any:
    """The value that `key` had on the last page that used it."""
    return _kept().get(key)


def view_on_screen() -> tuple[str, dict[str, str]]:
    """The page that was drawn last, and its settings. The address may still hold those of other tabs."""
    page, keys = st.session_state["on_screen"]
    return page, {key: value for key, value in st.query_params.to_dict().items() if key in keys}


def set_linked(**values: object) -> None:
    """For callbacks, which run before any widget is drawn."""
    st.session_state.update(values)


def change(values: Values) -> None:
    """Before their widgets are drawn, as in a callback. The keys that depend on them return to their defaults."""
    forget(*_dependents(values), *(key for key, value in values.items() if value is None))
    if values:
        st.session_state.update(dict.fromkeys(st.session_state.pop("popovers", ()), False))
    st.session_state.update({key: value for key, value in values.items() if value is not None})


def close_at_next_change(popover: str) -> None:
    st.session_state.setdefault("popovers", set()).add(popover)


def rerun_with(**values: object) -> NoReturn:
    """`change`, for keys whose widgets are already drawn. Streamlit refuses to set those in the session."""
    forget(*_dependents(values), *values)
    st.query_params.update({key: spelling(value) for key, value in values.items() if value is not None})
    st.rerun()


@cache
def page_file(page: str) -> Path:
    return bundled("pages") / f"{page}.py"


def page_link(page: str, label: str, **values: object) -> None:
    query = {key: spelling(value) for key, value in values.items()}
    st.page_link(page_file(page), label=label, icon=":material/arrow_forward:", query_params=query)


def go_to(page: str, /, **values: object) -> NoReturn:
    """Open another page as a link would, with these values in place of the visitor's own."""
    forget(*_dependents(values), *values)
    query = {key: spelling(value) for key, value in values.items() if value is not None}
    st.switch_page(page_file(page), query_params=query)


def forget(*keys: str) -> None:
    """Return `keys` to their defaults."""
    for key in keys:
        for store in (st.session_state, _kept(), st.query_params):
            store.pop(key, None)


def follow_the_link(*keeping: str) -> None:
    """What the link leaves out returns to its default, as it would in a new tab."""
    forget_all_but(*keeping, *st.query_params)


def forget_all_but(*keys: str) -> None:
    forget(*(set(_kept()) - set(keys)))
