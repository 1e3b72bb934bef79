"""Whatever a command would write over is kept."""

import pytest

import attnlab
from attnlab.course.lessons.reading import lesson_from
from attnlab.data import downloads
from attnlab.site.folder import MADE_BY, MANIFEST, replace_site
from attnlab.subjects.hub.files import move_into_place
from attnlab.ui.state.lessons import find_lesson, own_lessons, store_lesson
from rendering import opened
from support import FIXTURES, cli

PAIRS = FIXTURES / "corpora/plain.tsv"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["inspect", "A dog."], "a.csv"),
        (["tour", "A dog."], "a.html"),
        (["heads", "--data", PAIRS], "a.csv"),
        (["importance", "--model", "recorded/reverse", "--sentences", 2], "a.json"),
    ],
)
def test_an_earlier_file_is_renamed_and_an_equal_one_is_left(tmp_path, command, name):
    (path := tmp_path / name).write_text("mine", encoding="utf-8")
    kept = path.with_stem("a.old-1")
    assert f"is kept as {kept}" in cli(*command, "--output", path).stderr
    cli(*command, "--output", path)
    assert kept.read_text(encoding="utf-8") == "mine" != path.read_text(encoding="utf-8")
    assert sorted(tmp_path.glob("a.*")) == sorted([path, kept])


def test_a_folder_in_a_files_place_is_refused(tmp_path):
    (tmp_path / "a.csv").mkdir()
    with pytest.raises(attnlab.LabError, match="is a folder"):
        cli("inspect", "A dog.", "--output", tmp_path / "a.csv")


def test_a_download_keeps_what_differs(tmp_path, monkeypatch):
    for name, text in {
        "new/config.json": "theirs",
        "old/config.json": "mine",
        "tinyshakespeare/input.txt": "mine",
    }.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.setattr(downloads, "data_file", lambda _name: PAIRS)
    downloads.copy_into("tinyshakespeare/input.txt", tmp_path)
    move_into_place(tmp_path / "new", tmp_path / "old")
    assert [each.read_text(encoding="utf-8") for each in tmp_path.glob("*/*.old-1.*")] == ["mine", "mine"]


@pytest.mark.parametrize("has_manifest", [True, False])
def test_a_withdrawn_lesson_leaves_the_site_and_an_edited_page_is_kept_outside_it(tmp_path, home, has_manifest):
    site, names = tmp_path / "site", ["index.html", "zh/index.html", "lesson-own-1.html", "zh/lesson-own-1.html"]
    replace_site(site, {name: f"{MADE_BY} exam".encode() for name in names})
    (site / "index.html").write_text(f"{MADE_BY} edited", encoding="utf-8")
    (site / "lesson-plan.html").write_text("the teacher's own", encoding="utf-8")
    if not has_manifest:
        (site / MANIFEST).unlink()
    replace_site(site, {name: MADE_BY.encode() for name in names[:2]})
    assert {each.relative_to(site).as_posix() for each in site.rglob("*.html")} == {*names[:2], "lesson-plan.html"}
    assert "edited" in (home / "replaced/site.old-1/index.html").read_text(encoding="utf-8")
    assert len(list(home.rglob("*.html"))) == (1 if has_manifest else 4)


def test_a_lesson_with_the_same_title_keeps_the_link_and_the_earlier_one_stays_listed():
    texts = [f"# Mine\n## Step\nOpen: scaling\nAsk: {each}\nReveal: So.".encode() for each in ("First?", "Second?")]
    for text in (*texts, texts[1]):
        store_lesson(lesson_from(text, ""), "mine.md", text)
    current, earlier = own_lessons()
    assert [find_lesson(earlier), find_lesson(current)] == [lesson_from(each, "") for each in texts]
    assert [each for each in opened("lessons").get("html") if "Earlier version 1" in each.proto.body]
