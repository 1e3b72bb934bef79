"""A Streamlit element for each kind of block."""

from collections.abc import Iterable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from attnlab.ui.shell.frame import answer, worded
from attnlab.ui.state.links import close_at_next_change, page_link
from attnlab.ui.state.visitors import visitor
from attnlab.ui.widgets.chart import chart
from attnlab.ui.widgets.inputs import draw_input, material
from attnlab.ui.widgets.link import PageLink
from attnlab.ui.widgets.player import show_player
from attnlab.views import blocks
from attnlab.views.markdown import plain


def draw(link: PageLink, view: Iterable[blocks.Block]) -> None:
    for block in view:
        match block:
            case blocks.Widget(key):
                link.inline.pop(key, lambda: None)()
            case blocks.Grid():
                _grid(link, block)
            case blocks.Columns(cells, widths, gap, align):
                for area, cell in zip(
                    st.columns(widths or len(cells), gap=gap, vertical_alignment=align), cells, strict=True
                ):
                    with area:
                        draw(link, cell)
            case blocks.Section(inner):
                with _area_of(block):
                    draw(link, inner)
            case blocks.Folded(_label, key, content):
                with _folding(block):
                    if not callable(content) or st.session_state[key]:
                        draw(link, content() if callable(content) else content)
            case blocks.Polling():
                _poll(link, block)
            case blocks.Pressable() | blocks.Form() | blocks.Upload() | blocks.Tick():
                draw_input(block)
            case _:
                _draw_element(block)


def _grid(link: PageLink, grid: blocks.Grid) -> None:
    for row, problems in zip(grid.rows, grid.problems, strict=True):
        with st.container(horizontal=True, gap="xxsmall", wrap=False):
            draw(link, map(blocks.Widget, row))
        for problem in problems:
            st.markdown(f":red[↑ {plain(problem)}]")


def _area_of(section: blocks.Section) -> DeltaGenerator:
    if isinstance(section, blocks.Sidebar):
        return st.sidebar
    if not isinstance(section, blocks.Row):
        return st.container(key=section.key, gap=None if section.tight else "small", border=section.border or None)
    return st.container(
        key=section.key,
        horizontal=True,
        horizontal_alignment=section.align,
        vertical_alignment="center",
        gap="xsmall" if section.tight else "small",
        wrap=section.wrap,
    )


def _folding(block: blocks.Folded) -> DeltaGenerator:
    if not isinstance(block, blocks.Popover):
        return st.expander(block.label, key=block.key, on_change="rerun" if callable(block.content) else "ignore")
    if block.closes:
        close_at_next_change(block.key)
    return st.popover(
        block.label,
        key=block.key,
        on_change="rerun",
        icon=material(block.icon),
        width="stretch" if block.wide else "content",
        disabled=block.disabled,
    )


def _poll(link: PageLink, block: blocks.Polling) -> None:
    """A fragment reruns alone, so typing elsewhere is undisturbed."""
    drawn = block.state()

    @st.fragment(run_every=block.seconds)
    def again() -> None:
        if block.state() != drawn:
            st.rerun()
        draw(link, block.view())

    again()


def _draw_element(block: blocks.Block) -> None:
    match block:
        case blocks.Finding(text):
            answer(text)
        case blocks.Text(markdown):
            st.markdown(markdown)
        case blocks.Caption(markdown):
            st.caption(markdown)
        case blocks.Notice(text, "quiet"):
            st.caption(worded(text))
        case blocks.Notice(text, level, icon):
            getattr(st, level)(worded(text), icon=material(icon))
        case blocks.Html(html, fitted):
            st.html(html, width="content" if fitted else "stretch")
        case blocks.Document(html):
            st.iframe(html)
        case blocks.Command(text, language):
            st.code(visitor().without_folders(text), language=language, wrap_lines=language == "bash")
        case blocks.Table(columns):
            decimals = [name for name, values in columns.items() if isinstance(values[0], float)]
            formats = dict.fromkeys(decimals, st.column_config.NumberColumn(format="%.2f"))
            st.dataframe(columns, hide_index=True, column_config=formats)
        case blocks.Meter(text, share):
            st.progress(share, text)
        case blocks.Chart():
            chart(block)
        case blocks.Audio(wav, autoplay):
            st.audio(wav, autoplay=autoplay)
        case blocks.Pointer(label, page, settings):
            page_link(page, label, **settings)
        case blocks.Player():
            show_player(block)
