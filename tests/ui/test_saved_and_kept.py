"""What is saved is what was shown, a refusal changes nothing, and a visitor's choices last as long as they should."""

import json
import re
import shutil
import threading
from math import exp, sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

import attnlab
from attnlab.classroom.access import Access
from attnlab.classroom.student import Student
from attnlab.course import lessons
from attnlab.course.lessons.reading import parse_lesson
from attnlab.data.uploads import store_upload
from attnlab.experiments import studies
from attnlab.figures.style import three_digits
from attnlab.saved.registry import list_runs, register, zip_model, zip_run
from attnlab.saved.run import Run
from attnlab.topics.by_hand import compute as by_hand
from attnlab.ui.state.turns import Turns
from rendering import answers, opened
from support import FIXTURES, SMALL_RUN, cli, wait_for

PLAIN = FIXTURES / "corpora/plain.tsv"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def button(app, label):
    return next(each for each in app.button if each.label.startswith(label))


@pytest.fixture
def moved(tmp_path):
    """A finished run whose corpus has moved."""
    cli("train", *SMALL_RUN, "--data", shutil.copy(PLAIN, tmp_path / "old.tsv"), "--out", tmp_path / "run")
    (tmp_path / "old.tsv").rename(tmp_path / "new.tsv")
    return tmp_path / "run"


def test_a_run_that_cannot_go_on_is_refused_and_stays_as_it_was(moved):
    before = contents(moved)
    for more, message in (
        ([], "no longer at"),
        (["--queue"], "no longer at"),
        (["--data", FIXTURES / "corpora/first-word.tsv"], "has changed"),
        (["--data", PLAIN, "--device", "cuda:99"], "no device"),
    ):
        with pytest.raises(attnlab.LabError, match=message):
            cli("resume", moved, "--steps", 40, *more)
    with pytest.raises(attnlab.LabError, match="no longer at"):
        Access().resume(*list_runs()[0], steps=40)
    assert contents(moved) == before
    cli("resume", moved, "--steps", 25, "--data", moved.parent / "new.tsv")
    assert (Run(moved).status().state, Run(moved).config.data.files) == ("finished", (str(moved.parent / "new.tsv"),))


def test_a_damaged_model_is_rebuilt_from_the_checkpoints_alone(moved):
    before = contents(moved)
    (moved / "model/model.safetensors").write_bytes(b"")
    with pytest.raises(attnlab.LabError, match="attnlab resume"):
        attnlab.load(moved)
    cli("resume", moved)
    shutil.rmtree(moved / "model")
    cli("resume", moved)
    assert contents(moved) == before


@pytest.mark.parametrize("label", ["Model", "Train longer"])
def test_a_run_that_another_tab_deleted_is_gone(tmp_path, label):
    cli("train", *SMALL_RUN, "--out", tmp_path / "run")
    [(run_id, run)] = list_runs()[0].items()
    app = opened("train", run=run_id)
    Access().delete(run_id)
    assert "That run is gone" in button(app, label).click().run().warning[0].value
    assert not run.folder.exists()
    for archive in (zip_model, zip_run):
        with pytest.raises(attnlab.LabError, match="gone"):
            archive(run)


def test_the_open_head_is_the_one_on_screen(monkeypatch):
    views = []
    monkeypatch.setattr("attnlab.topics.heads.view.downloads", lambda *given: views.append(given[3]))
    opened("heads", from_token=1, layer=0, head=0, ranked="2-3")
    opened("heads", view="inside", layer=1, head="mean")
    assert views == [(2, 3), (1, 0)]


def test_a_new_sentence_clears_the_target_on_any_page():
    app = opened("words", text="A dog runs.")
    app.session_state["kept"]["target"] = "Ein Hund rennt."
    app.text_input(key="text").set_value("A cat sleeps.").run()
    assert not app.session_state["kept"].get("target")


def test_a_typed_sentence_stays_among_models_that_read_english(finished_run):
    register(Run(finished_run))
    app = opened("figure_1", text="My cat sleeps.")
    app.selectbox(key="lang").set_value("zh").run()
    assert (app.session_state["model"], app.text_input(key="text").value) == ("en-zh", "My cat sleeps.")
    app.selectbox(key="model").set_value("multi30k-en-de").run()
    assert app.text_input(key="text").value == "My cat sleeps."
    app.selectbox(key="model").set_value(Access().model_name(str(finished_run))).run()
    assert app.text_input(key="text").value.replace(" ", "").isdecimal()
    assert "girl" not in opened("heads").selectbox(key="model").set_value("en-zh").run().text_input(key="text").value


def test_merging_pieces_keeps_the_chosen_words(en_de):
    tokens = en_de.trace(text := "Xylophonists adore the cat.").source_tokens
    at = {"from_token": tokens.index("▁cat"), "to_token": tokens.index("▁the")}
    app = opened("heads", attention="encoder", text=text, **at)
    for merged in (True, False):
        assert re.search("“cat” puts .* on “the”", answers(app.toggle(key="words").set_value(merged).run())[0])


def test_typed_settings_survive_a_swap_and_a_reload(tmp_path):
    app = opened("train", task="custom", corpus=store_upload([("a.tsv", PLAIN.read_bytes())]))
    app.text_input(key="train.steps").set_value("77").run()
    assert button(app, "⇄ Swap").click().run().text_input(key="train.steps").value == "77"
    cli("train", *SMALL_RUN, "--out", tmp_path / "run")
    app = opened("train", run=next(iter(list_runs()[0])), **{"model.heads": 4})
    assert [app.text_input(key=key).value for key in ("model.heads", "train.steps")] == ["4", "20"]


def test_the_page_takes_a_header_and_refuses_a_corpus_of_paragraphs():
    words = store_upload([("a.tsv", b"answer\tAntwort\napple\tApfel\nriver\tFluss\n")])
    app = opened("train", task="custom", corpus=words)
    assert "3 pairs" in answers(app)[0]
    assert "2 pairs" in answers(app.selectbox(key="header").set_value("yes").run())[0]
    long = store_upload([("a.tsv", "".join(f"{f'a{n} ' * 300}\tb\n" for n in range(5)).encode())])
    app = opened("train", task="custom", corpus=long)
    assert app.button(key="start").disabled
    assert "dropped" in app.error[0].value
    assert "max" not in app.error[0].value


@pytest.mark.parametrize(("page", "prefix"), [("train", "model"), ("cost", "sum")])
def test_a_page_names_its_own_boxes_and_no_others(page, prefix):
    assert not opened(page, cost="calculator", **{f"{prefix}.d_ff": "1,000", f"{prefix}.layers": "1e0"}).error
    message = opened(page, cost="calculator", **{f"{prefix}.heads": 7}).error[0].value.replace("\\", "")
    assert "“Heads” (7)" in message
    assert "model." not in message
    assert "d_v" not in message


@pytest.mark.slow
def test_a_claim_has_one_rerun_which_a_new_tab_finds_and_takes_to_its_result(monkeypatch):
    small = {"train.steps": 2, "train.warmup": 1, "train.validation_pairs": 8}
    configs = studies.Study.configs
    monkeypatch.setattr(studies.Study, "configs", lambda self, seed: configs(self, seed, small))
    monkeypatch.setattr("attnlab.training.session.spawn", lambda _run: None)
    monkeypatch.setattr("attnlab.saved.run.STARTUP_SECONDS", 600)
    app = opened("claims", claims="scoring")
    app.button(key="rerun scoring-0").click().run()
    afresh = opened("claims", claims="scoring")
    assert afresh.button(key="rerun scoring-1").disabled
    assert len(list_runs()[0]) == len(studies.STUDIES["scoring"].arms)
    button(afresh, "Stop").click().run()
    for run in list_runs()[0].values():
        assert run.stop_requested()
        run.clear_stop()
        cli("resume", run.folder)
    results = [each.proto.body for each in afresh.run().get("html") if "Your rerun, seed" in each.proto.body]
    assert len(results) == 3
    assert all(re.search(r"<b>\d+%</b> and <b>\d+%</b>", each) for each in results)


def test_long_work_does_not_hold_up_the_next_visitor():
    turns, order = Turns(seconds=0.05), []

    def quick():
        with turns.take():
            order.append("quick")

    with turns.take():
        threading.Thread(target=quick).start()
        wait_for(lambda: order, seconds=30)
    assert order == ["quick"]


def test_the_lecturer_sees_whose_each_run_is(monkeypatch, finished_run):
    monkeypatch.setattr("attnlab.training.session.spawn", lambda _run: None)
    config = Run(finished_run).config
    Student("ab12cd").start(config, "reverse", "cpu", "Reverse")
    own = Access().start(config.changed({"train.seed": 2}), "reverse", "cpu", "Mine")
    shown = " ".join(each.proto.body for each in opened("runs").get("html"))
    assert "Student AB12" in shown
    assert "Yours" in shown
    assert list(Access().own_runs()) == [own]


def test_large_numbers_have_no_exponent():
    assert list(map(three_digits, (1190.2, 3.14159, 1.234e-5))) == ["1,190", "3.14", "0.0000123"]


@given(st.integers(0, 1000), st.integers(2, 4), st.sampled_from(["scores", "weights", "output"]), st.integers(0, 1))
def test_a_calculator_gives_the_result_that_is_printed(seed, width, step, column):
    how, _sign, result = re.split(" ([=≈]) ", by_hand.arithmetic(by_hand.drawn(seed, width), step, 2, column))[-3:]
    typed = re.sub(r"√(\d)", r"sqrt(\1)", how).translate(str.maketrans("×÷−", "*/-"))
    value = eval(typed, {"exp": exp, "sqrt": sqrt})
    assert value == pytest.approx(float(result.replace("−", "-")), abs=0.005 + 1e-9)


@pytest.mark.parametrize(
    ("then", "view"),
    [
        ("http://localhost:8501/by_hand?scaled=false", {"scaled": "false"}),
        ("http://localhost:8501/by_hand", {}),
        ("by_hand", {}),
        ("scaled=false", {"causal": "true", "scaled": "false"}),
        ("?scaled=false", {"causal": "true", "scaled": "false"}),
    ],
)
def test_a_whole_address_after_then_is_the_whole_view(then, view):
    lines = [
        "# A",
        "## B",
        "Open: http://localhost:8501/by_hand?causal=true",
        "Ask: a?",
        "b?",
        f"Then: {then}",
        "Reveal: c",
    ]
    [step] = parse_lesson(lines, "lesson").steps
    assert (step.view(revealed=True), step.veiled, step.question) == (view, False, "a?\nb?")


def test_a_lesson_is_removed_only_after_a_question(home):
    (home / "lessons").mkdir(parents=True)
    path = shutil.copy(lessons.shipped_path("scaling"), home / "lessons/own-1.md")
    app = button(opened("lessons"), "Remove").click().run()
    assert path.exists()
    assert not button(app, "Remove for good").click().run().exception
    assert not path.exists()


def test_a_temperature_typed_with_a_point_is_its_own_place_on_the_slider():
    app = opened("scaling", level="model", temperature="2.0")
    sweep = next(sweep for each in app.get("bidi_component") for sweep in json.loads(each.proto.json)["sweeps"])
    assert sweep["captions"][sweep["values"].index(sweep["value"])] == "÷ 2"
