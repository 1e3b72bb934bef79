"""A message is an id with arguments, and whoever shows it chooses the words."""

import pickle
import re
import shutil

import pytest

from addresses import findings
from attnlab import LabError, counts, i18n
from attnlab.config import RunConfig
from attnlab.saved.run import Run
from rendering import opened
from support import FIXTURES, cli


def refusal(**changes):
    with pytest.raises(LabError) as raised:
        RunConfig().changed({key.replace("_", ".", 1): value for key, value in changes.items()})
    return raised.value.message


def test_a_command_names_settings_and_a_page_names_its_boxes():
    message, boxes = refusal(model_heads=7), {"model.heads": "Heads", "model.d_model": "Width"}
    cause = "model.d_model (512) is not divisible by model.heads (7). Change one of them."
    assert message == f"{cause} Or set both model.d_k and model.d_v."
    assert i18n.worded(message, boxes) == "“Width” (512) is not divisible by “Heads” (7). Change one of them."
    assert i18n.worded(message, {}) == cause
    assert i18n.worded(refusal(model_heads=0), boxes).startswith("“Heads” must be a whole number")
    assert i18n.worded(pickle.loads(pickle.dumps(message)), {}) == cause


def test_a_users_text_is_never_taken_for_a_flag_or_a_field():
    typed = "model.heads --sheet {value} {0.__class__}"
    assert i18n.worded(refusal(model_heads=typed), {"model.heads": "Heads", "--sheet": "Sheet"}).endswith(
        f"not '{typed}'."
    )


def test_counts_agree_with_their_nouns():
    assert [counts.hypotheses(each) for each in (0, 1, 1200)] == ["0 hypotheses", "1 hypothesis", "1,200 hypotheses"]
    assert "finishes 1 hypothesis." in findings("decoding", beam=1)[0]
    with i18n.speaking("zh"):
        assert [counts.steps(1), counts.steps(2)] == ["1 步", "2 步"]


def test_what_a_run_stored_in_english_reaches_a_chinese_reader_in_chinese(tmp_path):
    (corpus := tmp_path / "语料.tsv").write_text(
        "".join(f"I see {n} dogs.\tIch sehe {n} Hunde.\nA cat sleeps.\t\n" for n in range(30)), encoding="utf-8"
    )
    for name in ("first", "from-the-token-cache"):
        cli("train", "custom", "--data", corpus, "--set", "train.steps=1", "--out", tmp_path / name)
        Run(tmp_path / name).set_status("failed", refusal(model_heads=7))
        assert "Pairs dropped for an empty side: 30 (first at line 2)." in Run(tmp_path / name).notes()
        with i18n.speaking("zh"):
            notes, status = Run(tmp_path / name).notes(), Run(tmp_path / name).status()
        assert not re.search("[a-z]{4}", " ".join(notes))
        assert "不能被 model.heads（7）整除" in status.message


def test_an_older_runs_english_notes_still_show(tmp_path, monkeypatch):
    monkeypatch.setenv("ATTNLAB_HOME", str(tmp_path))
    folder = shutil.copytree(FIXTURES / "v1/run", tmp_path / "runs/old")
    (folder / "notes.txt").write_text("An old {note}.\nAnother.", encoding="utf-8")
    Run(folder).add_note(i18n._("That run is gone."))
    assert Run(folder).notes() == ["An old {note}.", "Another.", "That run is gone."]
    captions = [each.value.replace("\\", "") for each in opened("train", run="old", lang="zh").caption]
    assert "An old {note}." in captions
    assert "That run is gone." not in captions


def test_the_released_notes_format_opens(tmp_path):
    folder = shutil.copytree(FIXTURES / "v1/run", tmp_path / "run")
    shutil.copy(FIXTURES / "v1/notes.json", folder)
    assert Run(folder).notes() == ["Pairs dropped for an empty side: 2 (first at line 5).", "Plain."]
