"""Marks go into the file that Canvas or Moodle exported."""

import csv
import io
import zipfile

import pytest

import attnlab
from attnlab.course.exercises.checking import Result
from attnlab.course.grading import returning
from attnlab.course.grading.authors import author_of
from attnlab.course.grading.gradebook import Gradebook, read_gradebook
from attnlab.course.grading.marking import Marked
from attnlab.course.grading.report import feedback_name, summary
from support import cli

CANVAS = [
    ["Student", "ID", "SIS User ID", "Section", "Quiz (7)", "Lab 1 (42)", "Current Score"],
    ["", "", "", "", "", "Manual Posting", ""],
    ["    Points Possible", "", "", "", "5.00", "20.00", "(read only)"],
    ["One, Student", "11", "007", "A", "4", "", "80"],
    ["二, 学生", "12", "008", "A", "=1", "", ""],
    ["Three, Student", "13", "009", "B", "", "EX", ""],
    ["Four, Student", "14", "010", "B", "", "", ""],
]
MOODLE = [
    ["Identifier", "Full name", "Status", "Grade", "Maximum Grade", "Last modified (grade)", "Feedback comments"],
    ["Participant 31", "Student One", "Submitted", "", "100,00", "-", ""],
    ["Participant 3", "Student Two", "No submission", "", "100,00", "-", "two\nlines"],
]


def as_text(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def cells(content, **dialect):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), **dialect))


def marked(path, right):
    return Marked(path, {name: Result(at < right, "<b>") for at, name in enumerate("abc")})


@pytest.mark.parametrize("above", ["", "\ufeff", "Marks, autumn\n\n"])
@pytest.mark.parametrize("dialect", [{}, {"delimiter": ";", "lineterminator": "\n"}, {"delimiter": "\t", "quoting": 1}])
def test_only_the_marks_change_in_a_canvas_export(dialect, above):
    book = Gradebook(before := above + as_text(CANVAS, **dialect), "a.csv", "lab  1")
    assert book.content().decode() == before
    paths = {
        "one_11_900_a.ipynb": 1,
        "one_LATE_11_901_b_12_1_.ipynb": 2,
        "_12_902_c.zip/x_14_1_d.ipynb": 3,
        "gone_99_9_e.ipynb": 3,
    }
    students = returning.standings([marked(*each) for each in paths.items()])
    said = "\n".join(returning.fill_in(book, students, [*paths, "four_14_903_f.pdf"]))
    expected = [list(each) for each in CANVAS]
    expected[3][5], expected[4][5] = "13.33", "20.00"
    assert cells(book.content(), delimiter=dialect.get("delimiter", ","))[-7:] == expected
    for told in (
        "One, Student handed in 2",
        "Three, Student handed in nothing",
        "Four, Student handed in files",
        "gone_99",
    ):
        assert told in said
    assert "one_LATE_11_901_feedback.txt" in zipfile.ZipFile(io.BytesIO(returning.feedback_zip(students))).namelist()


@pytest.mark.parametrize("place", ["_file/a.ipynb", "_file_/a.ipynb", "_file_a_3_4_.ipynb"])
def test_a_moodle_worksheet_gets_a_scaled_grade_and_feedback_as_text(place):
    book, path = Gradebook(as_text(MOODLE), "a.csv"), f"{'Long Name ' * 9}_31_assignsubmission{place}"
    returning.fill_in(book, returning.standings([marked(path, 2)]), [path])
    _header, first, second = cells(book.content())
    assert (first[3], second) == ("66,67", MOODLE[2])
    assert "2 of 3.<br>" in first[6]
    assert "&lt;b&gt;" in first[6]
    assert author_of(path).feedback_path.split("_")[1:3] == ["31", "assignsubmission"]
    assert "_31_" in feedback_name(marked(path, 2))


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        (as_text(CANVAS), None, r"--column.*Quiz \(7\); Lab 1 \(42\)"),
        (as_text(CANVAS), "Current Score", "--column"),
        (as_text(CANVAS).replace("20.00", "0"), "Lab 1 (42)", "“0” as the points possible"),
        (as_text([*MOODLE, MOODLE[1]]), None, "two rows with the id 31"),
        ("name,mark\n", None, "neither Canvas"),
        ("\udce9", None, "CSV UTF-8"),
    ],
)
def test_a_gradebook_that_cannot_be_filled_says_why(text, column, message, tmp_path):
    (tmp_path / "a.csv").write_bytes(text.encode(errors="surrogateescape"))
    with pytest.raises(attnlab.LabError, match=message):
        read_gradebook(tmp_path / "a.csv", column)


def test_the_command_writes_the_gradebook_and_the_zip_or_refuses_before_marking(tmp_path):
    (tmp_path / "export.csv").write_text(as_text(CANVAS), encoding="utf-8", newline="")
    options = (
        "--gradebook",
        tmp_path / "export.csv",
        "--column",
        "Quiz",
        "--output",
        tmp_path / "up.csv",
        "--no-sandbox",
    )
    for name in ("one_14_5_a.ipynb", "a.ipynb"):
        (tmp_path / name).write_bytes(b"{")
    with pytest.raises(attnlab.LabError, match="No notebook's name holds the id"):
        cli("grade", tmp_path / "a.ipynb", *options)
    assert "a.ipynb belongs to no one" in cli("grade", tmp_path, *options).stdout
    assert [row[4] for row in cells((tmp_path / "up.csv").read_bytes())[3:]] == ["4", "=1", "", "0.00"]
    assert zipfile.ZipFile(tmp_path / "up-feedback.zip").namelist() == ["one_14_5_feedback.txt"]


def test_a_comment_that_the_lecturer_wrote_is_kept_and_ours_is_added_once():
    rows, path = [list(each) for each in MOODLE], "A_31_assignsubmission_file/a.ipynb"
    rows[1][6] = "Good chat on Tuesday"
    book = Gradebook(as_text(rows), "a.csv")
    for _again in range(2):
        returning.fill_in(book, returning.standings([marked(path, 2)]), [path])
    assert (comment := cells(book.content())[1][6]).startswith("Good chat on Tuesday<br><br>Your mark: 2 of 3.")
    assert comment.count("Your mark") == 1


def test_only_the_seeded_answers_count_if_asked_and_no_one_shares_a_seed_with_themselves():
    results = {"embed": Result(True, ""), **{f"answer_{at}": Result(at == 1, "") for at in range(1, 5)}}
    twice = [Marked(f"one_11_{number}_a.ipynb", results, seed=7) for number in (900, 901)]
    assert [returning.standings(twice, only)["11"].share for only in (False, True)] == [0.4, 0.25]
    assert "seed 7" not in summary(twice, [])
    assert "seed 7" in summary([*twice, Marked("two_12_902_a.ipynb", results, seed=7)], [])


def test_ids_that_were_saved_as_decimals_are_the_same_ids():
    rows = [[f"{cell}.0" if cell in ("11", "12") else cell for cell in row] for row in CANVAS]
    assert Gradebook(as_text(rows), "a.csv", "Lab 1").students == Gradebook(as_text(CANVAS), "a.csv", "Lab 1").students
