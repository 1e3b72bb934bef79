"""What every rerun of the app draws: the menu, the lesson bar, and then the page itself."""

import copy

import streamlit as st
from streamlit.navigation.page import Page
from threadpoolctl import threadpool_limits

from attnlab.course.lessons import HOME_PAGE
from attnlab.i18n import language
from attnlab.ui.shell import stage
from attnlab.ui.shell.footer import show_footer
from attnlab.ui.shell.frame import apply_styles, name_boxes, plain_errors
from attnlab.ui.shell.lesson_bar import report_unused_settings, show_lesson_bar
from attnlab.ui.shell.toolbar import choose_language, show_toolbar, start_browser_script
from attnlab.ui.state.gc import collect_if_grown, freeze_library_objects
from attnlab.ui.state.links import go_to, page_file
from attnlab.ui.state.starting import load_pytorch_behind
from attnlab.ui.state.visitors import classroom_address, keep_cookies
from attnlab.ui.widgets.chart import load_plotly
from attnlab.views.contents import sections

freeze_library_objects()
threadpool_limits(1, "blas")  # as for PyTorch


@st.cache_resource(show_spinner=False)
def _menu(code: str, classroom: str | None) -> dict[str, list[Page]]:
    """Cached per language and classroom address, since Streamlit looks each page up on disk."""
    groups = {
        group: [
            st.Page(page_file(name), title=title, url_path="home" if name == HOME_PAGE else name)
            for name, title in titles.items()
        ]
        for group, titles in sections(classroom is not None).items()
    }
    # Streamlit serves the home page only at "/", so a hidden page redirects from the home page's name.
    return groups | {"": [st.Page(lambda: None, title=HOME_PAGE, url_path=HOME_PAGE, visibility="hidden")]}


def show_page() -> None:
    apply_styles()
    name_boxes({})
    with (unseen := st.container(key="unseen")):
        choose_language()
        stage.set_the_stage()
        start_browser_script()
        keep_cookies()
    menu = _menu(language(), classroom_address())
    page = st.navigation({group: list(map(copy.copy, pages)) for group, pages in menu.items()}, position="top")
    if page.url_path == HOME_PAGE:
        go_to(HOME_PAGE, **st.query_params.to_dict())
    stage.enter(name := page.url_path or HOME_PAGE)
    if name != HOME_PAGE:  # which has no chart, and would wait a second for the browser to read Plotly
        with unseen:
            load_plotly()
    with st.container(key="above", gap=None):
        show_toolbar()
        show_lesson_bar(name)
    with st.container(key="page"), plain_errors():
        page.run()
    show_footer(name)
    report_unused_settings()
    stage.reset_missing_figure()
    collect_if_grown()
    load_pytorch_behind()
