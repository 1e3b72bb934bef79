"""Views as the site and notebooks get them, and the browser's engine, here under this Python."""

import base64
import gzip
import html
import json
import subprocess
import sys

import pytest

import attnlab
from addresses import findings
from attnlab.site import archives, runtime
from attnlab.site.building import write_site
from attnlab.views.models import Models
from attnlab.views.work import Work
from attnlab.web.nodes import as_json
from attnlab.web.session import Session
from support import SMALL_RUN, cli, sets

# It runs what the browser runs, from the same archive, with the libraries that a browser lacks made unimportable.
ENGINE = """
import json, sys
for name in "torch transformers pandas matplotlib sentencepiece safetensors babel psutil filelock plotly PIL".split():
    sys.modules[name] = None
sys.path.insert(0, sys.argv[1])
from attnlab.site.engine import Engine
engine = Engine(sys.argv[1] + "/models", '["en-de", "small-gpt", "en-zh"]', lambda doing, share: None)
for number, request in enumerate(json.load(sys.stdin)):
    print(engine.answer(json.dumps({"number": number, "view": "page", "lang": "en", **request})))
"""


def opened(page, **settings):
    (session := Session(page, settings, Models(), Work())).frame()
    return session


def after(session, *events):
    for event in events:
        session.handle(event)
        frame = session.frame()
    return frame


def answers(frame):
    return [each["html"] for each in frame["nodes"] if 'class="answer"' in each.get("html", "")]


def test_controls_combine_and_the_address_reopens_the_view():
    events = ["set", "text", "A dog runs."], ["set", "attention", "encoder"], ["click", "grid", 1]
    frame = after(opened("heads"), *events)
    assert {"text": "A dog runs.", "attention": "encoder", "layer": "0", "head": "1"}.items() <= frame[
        "address"
    ].items()
    assert as_json(opened("heads", **frame["address"]).frame()) == as_json(frame)


def test_a_typed_sentence_follows_to_another_model_and_an_example_does_not():
    assert after(opened("heads", text="Rain falls."), ["set", "model", "en-zh"])["held"]["text"] == "Rain falls."
    first = Models().open("small-gpt").examples[0].source
    assert after(opened("heads"), ["set", "model", "small-gpt"])["held"]["text"] == first


def test_a_mistake_is_shown_beside_the_box_that_can_mend_it():
    frame = after(opened("heads"), ["set", "text", "<b>x " * 600])
    assert [each["type"] for each in frame["nodes"]] == ["Row", "Html"]
    assert "the limit is 512" in frame["problem"]


def test_users_text_stays_text():
    frame = opened("masks", text="<img src=x> *a* $b$ :red[c]").frame()
    markup = [each.get("html", "") for each in frame["nodes"]]
    markup += [
        label for row in frame["nodes"] for each in row.get("nodes", ()) for _value, label in each.get("choices", ())
    ]
    assert not [each for each in markup if any(tag in each for tag in ("<img", "<em", "<math", 'class="red"'))]


def test_an_upload_is_read():
    upload = ["upload", "sentence_files", [["mine.txt", base64.b64encode(b"A dog runs.\nA cat sits.\n").decode()]]]
    (session := Session("heads", {"view": "corpus", "sentences": "gone"}, Models(), Work())).frame()
    assert "Over 2 sentences" in answers(after(session, upload))[0]


def test_the_engine_needs_only_its_archives_and_gives_the_apps_findings(tmp_path):
    files = archives.lab_files()
    for name in ("en-de", "small-gpt"):
        files |= {
            f"models/{name}/{each}": content for each, content in archives.model_files(Models().open(name)).items()
        }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    text = {"text": "Two cats sleep."}
    views = [(page, text) for page in ("figure_1", "words", "heads", "feed_forward", "decoding", "masks", "matters")]
    views += [(page, {}) for page in ("by_hand", "next_word", "scaling", "residuals", "positions", "schedule")]
    views += [
        ("scaling", {"level": "race"}),
        ("scaling", {"level": "model"}),
        ("heads", {"lang": "zh", "model": "en-de"}),
    ]
    others = [("play", text), ("matters", {"test": "patching"}), ("heads", {"model": "en-zh"})]
    requests = [
        {"start": {"page": page, "settings": each, "whole": False}, "lang": each.get("lang", "en")}
        for page, each in views + others
    ]
    ran = subprocess.run(
        [sys.executable, "-c", ENGINE, tmp_path], input=json.dumps(requests), capture_output=True, text=True
    )
    assert not ran.stderr
    *replies, play, patching, unfetched = map(json.loads, ran.stdout.splitlines())
    for (page, settings), reply in zip(views, replies, strict=True):
        assert json.dumps(html.escape(findings(page, **settings)[0]))[1:-1] in json.dumps(reply), page
    assert "This gradient step was recorded" in json.dumps(play)
    assert patching["frame"]["elsewhere"]
    assert unfetched == {"fetch": "en-zh"}


def test_an_archive_is_named_by_its_content():
    path, content = archives.archive("my run", {"a": b"12", "b/c": b"3"})
    assert gzip.decompress(content) == b'[["a", 2], ["b/c", 1]]\n123'
    assert path.startswith("engine/my_run-")
    assert path != archives.archive("my run", {"a": b"12", "b/c": b"4"})[0]


def test_a_runtime_file_that_differs_from_its_checksum_is_not_used(monkeypatch, home):
    monkeypatch.setattr(runtime, "_scripts", lambda _package, names: dict.fromkeys(names, b"other"))
    monkeypatch.delenv("ATTNLAB_DATA", raising=False)
    with pytest.raises(attnlab.LabError, match="does not match its checksum"):
        runtime.runtime_files()
    assert not home.exists()


def test_a_model_with_other_parts_is_refused_by_name_before_any_work(tmp_path):
    cli("train", *SMALL_RUN, *sets(model_positions="alibi"), "--out", tmp_path / "run")
    with pytest.raises(attnlab.LabError, match="run has others: positions = alibi"):
        write_site(tmp_path / "site", [], [tmp_path / "run"], print)
    assert not (tmp_path / "site").exists()
