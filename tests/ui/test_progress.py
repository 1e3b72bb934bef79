"""The progress bar that long work shows."""

from streamlit.testing.v1 import AppTest


def many_bars():
    import streamlit as st

    from attnlab.ui.state.work import AppWork

    for _bar in range(200):
        with AppWork().progress("Working…") as progress:
            progress(0.5)
    st.text("done")


def test_one_page_can_show_any_number_of_bars_in_turn():
    page = AppTest.from_function(many_bars, default_timeout=60).run()
    assert not page.exception
    assert [each.value for each in page.text] == ["done"]
    assert not page.button
