"""Each page declares a widget for what its topic reads. How they draw is tested in a browser."""

import gc
import re
import shutil
from importlib import import_module

import pytest

from addresses import WITH_A_MODEL, WITHOUT, tab_of
from attnlab.subjects.hub.model import HubModel
from rendering import opened
from support import ROOT

EACH_TAB = {tab_of(*each): each for each in WITHOUT + WITH_A_MODEL}


@pytest.mark.parametrize(
    ("page", "query"),
    [
        *EACH_TAB.values(),
        ("lessons", {}),
        ("train", {"model.architecture": "convolutional", "model.positions": "rope"}),
    ],
    ids=[*EACH_TAB, "lessons", "rival"],
)
def test_a_tab_opens_without_an_error(page, query):
    app = opened(page, **query)
    assert app.title[0].value.endswith("?")
    assert not app.error


def test_a_view_that_declines_a_model_says_why_and_offers_the_usual_one():
    app = opened("masks", model="shakespeare")
    assert "is not one" in app.info[0].value
    assert not app.error
    assert not next(each for each in app.button if each.label == "Use en-de").click().run().info
    assert app.session_state["model"] == "en-de"


def test_a_choice_is_forgotten_with_what_it_belongs_to():
    app = opened("heads", view="inside", text="A dog runs.", token=0, layer=0)
    first = app.text_input(key="text").set_value("Two small cats sleep.").run().session_state["token"]
    assert (
        first
        == opened(
            "heads", view="inside", text="Two small cats sleep.", layer=0, head=app.session_state["head"]
        ).session_state["token"]
    )
    assert app.session_state["layer"] == 0
    assert (
        app.selectbox(key="model").set_value("en-zh").run().session_state["layer"]
        == opened("heads", model="en-zh", text="Two small cats sleep.").session_state["layer"]
    )


@pytest.mark.slow
@pytest.mark.parametrize("page", ["heads", "words", "matters"])
def test_open_tabs_keep_no_more_than_two_hub_models_in_memory(tiny_hub, tmp_path, page):
    folders = [shutil.copytree(tiny_hub("llama"), tmp_path / f"{page}-{number}") for number in range(4)]
    tabs = [opened(page, model=folder, text="the dog runs") for folder in folders]
    gc.collect()
    alive = {each.name for each in gc.get_objects() if type(each) is HubModel and each.name.startswith(page)}
    assert alive == {f"{page}-2", f"{page}-3"}
    assert not any(tab.error for tab in tabs)


def test_the_app_keeps_nothing_of_its_own_under_a_topics_link_key():
    source = "".join(each.read_text(encoding="utf-8") for each in (ROOT / "core/attnlab/ui").rglob("*.py"))
    stored = (
        r'session_state\["(\w+)"\] =|session_state.setdefault\("(\w+)"|set_linked\((\w+)=|, (\w+)=\w+\)\n +st.rerun'
    )
    ours = {key for keys in re.findall(stored, source) for key in keys}
    assert "on_screen" in ours
    for path in (ROOT / "core/attnlab/topics").glob("*/controls.py"):
        assert ours & set(import_module(f"attnlab.topics.{path.parent.name}.controls").controls()) <= {"slide", "text"}
