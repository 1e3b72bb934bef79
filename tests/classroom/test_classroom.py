"""What a student may see, change and start. No worker is started: the runs only wait."""

import io
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from attnlab import LabError
from attnlab.classroom import student as student_module
from attnlab.classroom.access import Access
from attnlab.classroom.student import Student
from attnlab.cli import launching
from attnlab.recipes import load_recipe, train_command
from attnlab.saved import worker
from attnlab.saved.registry import zip_run
from attnlab.subjects.hub.catalogue import BERT
from attnlab.training import session
from attnlab.views.link import Link
from attnlab.views.models import Models
from attnlab.views.run_words import place_and_wait
from attnlab.views.work import Work
from rendering import opened
from support import environment

REVERSE = load_recipe("reverse")


@pytest.fixture(autouse=True)
def no_workers(monkeypatch):
    for module in (session, worker):
        monkeypatch.setattr(module, "spawn", lambda run: None)


def start(student, **changes):
    return student.start(
        REVERSE.changed({key.replace("_", ".", 1): value for key, value in changes.items()}),
        "reverse",
        "cpu",
        "Reverse",
    )


def test_thirty_at_once_share_a_run_or_each_get_a_place_and_a_wait():
    students = [Student(str(each)) for each in range(30)]
    with ThreadPoolExecutor(30) as pool:
        assert len(set(pool.map(start, students))) == len(Access().runs()) == 1
        ids = list(pool.map(lambda at: start(students[at], train_seed=100 + at), range(30)))
    link = Link({}, {}, Models(), Work())
    link.visitor = students[0]
    said = [place_and_wait(link, student.runs()[run_id]) for student, run_id in zip(students, ids, strict=True)]
    assert {int(each.split("number ")[1].split()[0]) for each in said} == set(range(2, 32))
    assert all("in about" in each for each in said)


def test_a_student_cannot_see_or_change_anothers_run_or_upload():
    owner, other = Student("a"), Student("b")
    run_id, upload = start(owner), owner.store_upload([("pairs.tsv", b"a\tb")])
    private = Access().start(REVERSE.changed({"train.seed": 2}), "reverse", "cpu", "The lecturer's")
    assert not other.runs()
    assert list(owner.runs()) == [run_id]
    assert start(other, train_seed=2) != private
    assert owner.uploaded_files(upload) == Access().uploaded_files(upload) != () == other.uploaded_files(upload)
    for change in (other.stop, other.resume, other.delete):
        with pytest.raises(LabError, match="gone"):
            change(run_id)
    owner.require_model(folder := str(owner.runs()[run_id].folder))
    for model in (folder, "/etc", "recorded/../en-de", "hf:any/thing", "hf:./x", BERT):
        with pytest.raises(LabError, match=r"classroom|lecturer"):
            other.require_model(model)


def test_nothing_that_one_does_to_a_shared_run_reaches_the_other():
    first, second, third = map(Student, "abc")
    (run_id,) = {start(each) for each in (first, second, third)}
    first.runs()[run_id].rename("Mine")
    first.stop(run_id)
    run = second.runs()[run_id]
    assert not first.runs()
    assert not run.stop_requested()
    assert run.name == "Reverse 1"
    run.set_status("finished")
    with pytest.raises(LabError, match="Others share"):
        second.resume(run_id, steps=1400)
    third.delete(run_id)
    assert run.folder.exists()
    second.delete(run_id)
    assert not run.folder.exists()
    assert not second.runs()


@pytest.mark.parametrize(
    "changes",
    [
        {"model_d_model": 1024},
        {"model_layers": 7},
        {"model_heads": 32},
        {"train_steps": 5001},
        {"model_d_ff": 5000, "train_steps": 5000, "train_batch_tokens": 2000},
    ],
)
def test_a_run_over_the_limits_is_refused(changes):
    with pytest.raises(LabError, match="classroom's limit"):
        start(Student("a"), **changes)
    assert not Access().runs()


def test_every_preset_fits_and_lengthening_does_not_get_round_the_limit():
    student = Student("a")
    for recipe in ("addition", "dates", "en-de-quick", "shakespeare", "custom"):
        student.require_size(load_recipe(recipe))
    run_id = start(student)
    student.runs()[run_id].set_status("finished")
    with pytest.raises(LabError, match="classroom's limit"):
        student.resume(run_id, steps=6000)


@pytest.mark.parametrize(
    ("limit", "value", "who", "message"),
    [
        ("MOST_GOING", 1, "a", "going at once"),
        ("MOST_QUEUED", 1, "b", "queue is full"),
        ("MOST_BYTES", 1e7, "a", "You may store"),
        ("MOST_CLASS_BYTES", 1e7, "b", "used up"),
    ],
)
def test_the_queue_and_the_disk_have_limits(monkeypatch, limit, value, who, message):
    monkeypatch.setattr(student_module, limit, value)
    start(Student("a"))
    with pytest.raises(LabError, match=message):
        start(Student(who), train_seed=2)
    assert len(Access().runs()) == 1


def test_a_link_to_a_task_wins_over_a_run_that_is_going():
    run_id = start(Access())
    assert opened("train").session_state["run"] == run_id
    assert opened("train", task="sort").session_state["task"] == "sort"


def test_a_large_upload_is_refused():
    with pytest.raises(LabError, match="10 MB"):
        Student("a").store_upload([("big.tsv", bytes(10_000_001))])


def test_the_command_prints_the_address_a_code_and_a_new_key(monkeypatch, capsys):
    monkeypatch.setattr(launching.os, "environ", {})
    monkeypatch.setattr(launching, "local_addresses", lambda: ["192.0.2.7"])
    options = launching.open_classroom(["--server.port=8600"])
    printed, key = capsys.readouterr().out, launching.os.environ["ATTNLAB_CLASSROOM_KEY"]
    assert "http://192.0.2.7:8600" in printed
    assert key in printed
    assert "█" in printed
    assert {"--server.address=0.0.0.0", "--browser.serverAddress=192.0.2.7"} <= set(options)
    assert "--server.address=127.0.0.1" in launching.open_classroom(["--server.address", "127.0.0.1"])
    assert launching.os.environ["ATTNLAB_CLASSROOM_KEY"] != key


@pytest.mark.parametrize(
    ("arguments", "variables", "address"),
    [
        (["--server.baseUrlPath", "/lab/"], {}, "http://192.0.2.7:8501/lab"),
        ([], {"STREAMLIT_SERVER_BASE_URL_PATH": "a/b"}, "http://192.0.2.7:8501/a/b"),
        (["--browser.serverAddress=example.org", "--browser.serverPort=443"], {}, "https://example.org"),
    ],
)
def test_the_address_is_the_one_that_a_browser_must_ask_for(monkeypatch, arguments, variables, address):
    monkeypatch.setattr(launching.os, "environ", variables)
    monkeypatch.setattr(launching, "local_addresses", lambda: ["192.0.2.7"])
    launching.open_classroom(arguments)
    assert variables["ATTNLAB_CLASSROOM_ADDRESS"] == address


def test_the_address_follows_a_config_toml(monkeypatch, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    settings = '[server]\naddress = "127.0.0.1"\nbaseUrlPath = "lab"\n'
    settings += '[browser]\nserverAddress = "example.org"\nserverPort = 443'
    (tmp_path / ".streamlit/config.toml").write_text(settings, encoding="utf-8")
    result = subprocess.run(
        [sys.executable, "-c", "from attnlab.cli.launching import open_classroom; print(open_classroom([]))"],
        **{"cwd": tmp_path, "env": environment(), "capture_output": True, "encoding": "utf-8"},
    )
    assert "Students open https://example.org/lab\n" in result.stdout
    assert "--server.address=127.0.0.1" in result.stdout


def test_a_student_meets_none_of_the_servers_folders(home, monkeypatch):
    student = Student("a")
    files = student.uploaded_files(student.store_upload([("my pairs.tsv", b"a\tb\n")]))
    run_id = start(student, data_files=list(files))
    run = student.runs()[run_id]
    run.add_note(f"Tokenising into {home / 'cache'}")
    assert "--data 'my pairs.tsv'" in student.without_folders(train_command("reverse", run.config))
    with zipfile.ZipFile(io.BytesIO(zip_run(run, student.without_folders))) as archive:
        assert not [name for name in archive.namelist() if str(home) in archive.read(name).decode()]
    assert student.model_place(student.model_name(str(run.folder))) == str(run.folder)
    assert student.model_name(str(run.folder)) == f"run:{run_id}"
    with pytest.raises(LabError):
        Student("b").model_place(f"run:{run_id}")
