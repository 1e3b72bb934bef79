"""One declaration for each link key: what it refuses, what the docs list, and what a view needs to import."""

import json
import re
import subprocess
import sys
from pkgutil import resolve_name

import pytest

from addresses import findings, played, shown
from attnlab import LabError
from attnlab.topics import Topic, build, pages
from attnlab.views.blocks import Pointer
from attnlab.views.controls import Tabs, check_settings
from support import ROOT, cli, environment


@pytest.mark.parametrize(
    ("page", "settings", "message"),
    [
        ("scalling", {}, "no page 'scalling'. Did you mean 'scaling'"),
        ("scaling", {"dk": 64}, "no setting 'dk'. Did you mean 'd_k'"),
        ("scaling", {"d_k": 60}, "'d_k' cannot be '60' here. Did you mean '64'"),
        ("scaling", {"level": "Model"}, "Did you mean 'model'"),
        ("heads", {"layer": 9}, "'layer' cannot be '9' here. Did you mean '3'"),
        ("heads", {"view": "picture"}, "'view' cannot be 'picture' here"),
        ("matters", {"heads_off": "cross-0-0,cros-1-1"}, "'cros-1-1' here. Did you mean 'cross-1-1'"),
        ("scaling", {"colour": "red"}, "no setting 'colour'. Choose from: level, slide, d_k"),
        ("scaling", {"lang": "zh", "dk": 1}, "你是指“d_k”吗"),
        ("by_hand", {"causal": "ture"}, "Did you mean 'true'"),
    ],
)
def test_an_unknown_key_or_value_is_refused_with_the_nearest(page, settings, message):
    with pytest.raises(LabError, match=message):
        build(page, settings)


def test_a_number_may_be_spelled_in_any_way():
    assert findings("schedule", level="smoothing", smoothing="0.20") == findings(
        "schedule", level="smoothing", smoothing=0.2
    )
    assert "ε = 0 " in findings("schedule", level="smoothing", smoothing=0)[0]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("Open: scaling?dk=4", "line 3: This page has no setting 'dk'"),
        ("Open: scaling\nThen: d_k=5", "line 4: 'd_k' cannot be '5'"),
    ],
)
def test_a_lesson_is_refused_with_its_line(tmp_path, lines, message):
    (file := tmp_path / "own.md").write_text(f"# T\n## S\n{lines}\nAsk: a\nReveal: b\n")
    with pytest.raises(LabError, match=message):
        cli("lesson", file)


def test_every_link_between_pages_names_known_settings():
    pointers = [scene.deeper for scene in played().scenes.values()] + shown(Pointer, "since_2017", change="mamba")
    for block in ("encoder-embedding", "decoder-self-attention"):
        pointers += shown(Pointer, "figure_1", block=block)
    assert len(pointers) > 20
    for each in pointers:
        check_settings(Topic(each.page).controls(), each.settings)


@pytest.mark.parametrize("page", pages())
def test_a_topics_declarations_hold_together(page):
    controls, formula = Topic(page).controls(), Topic(page).formula()
    for key, control in controls.items():
        assert set(control.of) <= set(controls), key
        assert control.default is None or control.held(control.default) is not None, key
    assert all(callable(resolve_name(f"attnlab.{name}")) for name in (formula.code if formula else ()))
    assert (ROOT / "pages" / f"{page}.py").exists()


def listed(page):
    keys = (
        f"`{key}` ({', '.join(control.choices)})" if isinstance(control, Tabs) else f"`{key}`"
        for key, control in Topic(page).controls().items()
    )
    patterns = (re.sub(r"(?<=_)\d\d`", "RC`", re.sub(r"study-[\w-]+", "study-NAME", each)) for each in keys)
    return f"| `{page}` | {', '.join(dict.fromkeys(patterns))} |"


def test_the_docs_list_the_declared_keys():
    table = "\n".join(map(listed, pages()))
    assert table in (ROOT / "docs/app.md").read_text(encoding="utf-8"), f"Put this in docs/app.md:\n{table}"


def test_views_that_run_no_model_need_only_numpy():
    addresses = [
        ("by_hand", {}),
        ("glossary", {}),
        *(("positions", {"level": level}) for level in ("encoding", "shift", "race")),
        *(("schedule", {"level": level}) for level in ("schedule", "smoothing")),
    ]
    script = f"""
import json, sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "pandas", "matplotlib", "streamlit"]))
from attnlab.topics import Topic, build, pages
assert all(Topic(page).controls() for page in pages())
assert all(Topic(page).question() for page in ("play", "heads", "decoding", "next_word", "matters"))
print(json.dumps([len(build(*each)) for each in {addresses!r}]))
"""
    done = subprocess.run([sys.executable, "-c", script], env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [len(build(*each)) for each in addresses]
