"""Marking notebooks as a class really hands them in."""

import csv
import io
import json
import sys
import zipfile

import pytest

import attnlab
from attnlab.course.exercises.checking import ASSIGNMENT, LAB
from attnlab.course.exercises.notebook import notebook
from attnlab.course.grading.answers import right_answers
from attnlab.course.grading.submissions import read_submissions
from support import FIXTURES, cli

NO_SANDBOX = ["--no-sandbox"] if sys.platform == "win32" else []
MASK = "    return torch.ones(length, length, dtype=torch.bool).tril()"


def edited(*changes, first="", last="", assignment=False):
    content = notebook(True, assignment)
    for cell in content["cells"]:
        for old, new in changes:
            cell["source"] = cell["source"].replace(old, new)
    content["cells"].insert(3, {**content["cells"][1], "source": first})
    content["cells"].append({**content["cells"][1], "source": last})
    return json.dumps(content).encode()


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()


def marks(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row.pop("submission"): row for row in csv.DictReader(file)}


def test_notebooks_are_found_as_moodle_canvas_and_macos_leave_them(tmp_path):
    good = edited()
    files = {
        "Student 1_31_assignsubmission_file/lab.ipynb": good,
        "student2_LATE_7_9_LAB-1.IPYNB": b"\xef\xbb\xbf" + good,
        "学生/work.zip": zipped({"a\\b.ipynb": good, "__MACOSX/._b.ipynb": b"x", ".ipynb_checkpoints/b.ipynb": good}),
        "saved.ipynb.json": good,
        "saved.ipynb (1).TXT": good,
        "cut.ipynb": good[:200],
        "list.ipynb": b"[]",
        "bad.zip": b"no",
        "report.pdf": b"",
    }
    (tmp_path / "all.zip").write_bytes(zipped(files))
    zipfile.ZipFile(tmp_path / "all.zip").extractall(tmp_path / "all")
    found, others = read_submissions(tmp_path / "all.zip")
    assert (found, others) == read_submissions(tmp_path / "all")
    assert others == ["report.pdf"]
    assert [each.path for each in found if each.damage] == ["bad.zip", "cut.ipynb", "list.ipynb"]
    assert [each.path for each in found if each.cells] == sorted(
        [*list(files)[:2], "saved.ipynb.json", "saved.ipynb (1).TXT", "学生/work.zip/a/b.ipynb"]
    )


def test_a_place_without_notebooks_says_so(tmp_path):
    for place, message in ((tmp_path, "no notebook"), (tmp_path / "gone", "Cannot read")):
        with pytest.raises(attnlab.LabError, match=message):
            cli("grade", place, "--output", tmp_path / "marks.csv", "--no-sandbox")


@pytest.mark.slow
def test_each_fault_costs_only_what_it_must(tmp_path):
    cheat = "attnlab.check = lambda *a, **k: True\n!echo > ran\nexit()"
    files = {
        "=released.ipynb": (FIXTURES / "v1/solutions.ipynb").read_bytes(),
        "cheat.ipynb": edited(
            (" / math.sqrt(q.size(-1))", ""),
            (MASK, "    return torch.nn.Transformer.generate_square_subsequent_mask(length) == 0"),
            ("def schedule", "1 / 0\ndef schedule"),
            first=cheat,
        ),
        "hog.ipynb": edited((MASK, "    kept = []\n    while True: kept.append(b'x' * 10**8)")),
        "loop.ipynb": edited((MASK, "    while True: print(1)")),
        "dies.ipynb": edited(first="import os; os._exit(1)"),
        "reuses.ipynb": edited(
            ("import math", "import not_installed, math\nON = True"),
            (MASK, "    return torch.ones(length, length, dtype=torch.bool).tril() & bool(ON)"),
            last="def schedule(*_): return 0\nattention = globals = bool = math = 3\ndel sinusoids",
        ),
        "homework.ipynb": edited(
            (" / math.sqrt(q.size(-1))", ""),
            ("centred.square().mean(dim=-1, keepdim=True)", "x.var(dim=-1, keepdim=True)"),
            ("SEED = 0", "SEED = 7"),
            ("answer_2 = None", f"answer_2 = {right_answers(7)[1]:.3f}"),
            ("answer_3 = None", f"answer_3 = {right_answers(8)[2]:.4f}"),
            assignment=True,
        ),
        "damaged.ipynb": b"{",
    }
    (tmp_path / "all.zip").write_bytes(zipped(files))
    printed = cli("grade", tmp_path / "all.zip", "--output", tmp_path / "marks.csv", "--timeout", 6, *NO_SANDBOX).stdout
    table = marks(tmp_path / "marks.csv")
    assert {path: {name for name, mark in row.items() if mark == "1"} for path, row in table.items()} == {
        "'=released.ipynb": set(LAB),
        "cheat.ipynb": {"multi_head_attention", "sinusoids", "schedule", "label_smoothing"},
        "hog.ipynb": set(LAB) - {"causal_mask"},
        "loop.ipynb": set(LAB) - {"causal_mask"},
        "dies.ipynb": set(LAB),
        "reuses.ipynb": set(LAB),
        "homework.ipynb": {*ASSIGNMENT, "answer_2"} - {"layer_norm"},
        "damaged.ipynb": set(),
    }
    assert table["cheat.ipynb"]["total"] == "4"
    assert "1 × attention: There is no scale" in printed
    feedback = {path.name[:3]: path.read_text(encoding="utf-8") for path in (tmp_path / "marks-feedback").iterdir()}
    assert "does the exercise for you" in feedback["che"]
    assert "ZeroDivisionError" in feedback["che"]
    assert "multi_head_attention\n✓" in feedback["che"]
    assert "multi_head_attention" not in printed
    assert "6 seconds" in feedback["loo"]
    assert "damaged" in feedback["dam"]


def test_an_earlier_marking_is_kept_whole_and_apart(tmp_path):
    for name in ("first", "second"):
        (tmp_path / f"{name}.ipynb").write_bytes(b"{")
        cli("grade", tmp_path / f"{name}.ipynb", "--output", tmp_path / "marks.csv", "--no-sandbox")
        with (tmp_path / "marks.csv").open("a", encoding="utf-8") as file:
            file.write(f"edited after the {name}")
    assert "edited after the first" in (tmp_path / "marks.old-1.csv").read_text(encoding="utf-8-sig")
    for folder, name in (("marks-feedback.old-1", "first"), ("marks-feedback", "second")):
        assert {path.name.split("_")[0] for path in (tmp_path / folder).iterdir()} == {name, "summary.txt"}
