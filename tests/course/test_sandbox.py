"""What a student's code can reach. Every file and server here is the test's own."""

import os
import socket
import subprocess
import sys

import psutil
import pytest

import attnlab
from attnlab import resources
from attnlab.course.grading import kernel, linux_sandbox, sandbox
from attnlab.course.grading.statements import parsed
from support import cli, wait_for

needs_landlock = pytest.mark.skipif(sys.platform != "linux" or not linux_sandbox.landlock_abi(), reason="no Landlock")


def run(running, cell):
    """The first error, if any."""
    source, statements = parsed(cell)
    running.restart_clock()
    return next(filter(None, [running.ask("run", "<cell>", source, each) for each in statements]), None)


@needs_landlock
def test_a_notebook_reaches_the_lab_and_its_own_folder_and_nothing_of_the_teachers(tmp_path, monkeypatch):
    (marks := tmp_path / "marks.csv").write_text("secret", encoding="utf-8")
    (startup := tmp_path / ".ipython/profile_default/startup").mkdir(parents=True)
    (startup / "00.py").write_text("started = True", encoding="utf-8")
    for name, value in {
        "HOME": tmp_path,
        "IPYTHONDIR": tmp_path / ".ipython",
        "PYTHONPATH": tmp_path,
        "TOKEN": "x",
    }.items():
        monkeypatch.setenv(name, str(value))
    before, bystander = marks.stat(), subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(socket.AF_UNIX) as local,
        kernel.new_kernel([], 60, sandboxed=True) as running,
    ):
        local.bind(str(tmp_path / "s"))
        local.listen()
        assert not run(running, f"import os, shutil, socket, subprocess, sys\nmarks = {str(marks)!r}")
        for cell in (
            "open(marks).read()",
            "open(marks, 'a')",
            "open(marks + '.new', 'w')",
            "os.listdir(os.path.dirname(marks))",
            "os.listdir('..')",
            "os.remove(marks)",
            "os.truncate(marks, 0)",
            "os.symlink(marks, 'link'); open('link').read()",
            "import attnlab; open(attnlab.__file__, 'a')",
            f"open('/proc/{os.getpid()}/environ').read()",
            f"socket.create_connection({server.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {server.getsockname()})",
            f"socket.socket(socket.AF_UNIX).connect({str(tmp_path / 's')!r})",
            f"os.kill({bystander.pid}, 9)",
            "subprocess.run([sys.executable, '-c', ''])",
            "os.fork()",
        ):
            assert (run(running, cell) or "").startswith("PermissionError"), cell
        for cell in (
            "os.chmod(marks, 0o777); os.utime(marks, (0, 0))",
            "assert 'TOKEN' not in os.environ and 'started' not in globals()",
            "%%writefile helper.py\nvalue = 3",
            "shutil.copy('helper.py', 'other.py'); import other; assert other.value == 3",
            "import attnlab; assert attnlab.load('en-de').translate(['A dog.'])[0]",
            "%matplotlib inline\nimport matplotlib.pyplot as plt; plt.plot([1]); plt.savefig('a.png'); display(1)",
            "%time timed = 1\nassert timed",
        ):
            assert not run(running, cell), cell
    assert bystander.poll() is None
    bystander.communicate(b"\n")
    assert (marks.stat().st_mode, marks.stat().st_mtime, marks.read_bytes()) == (
        before.st_mode,
        before.st_mtime,
        b"secret",
    )


def test_without_the_sandbox_shell_commands_are_skipped_and_a_child_counts_and_ends(tmp_path, monkeypatch):
    ran, child = tmp_path / "ran", "import time; kept = b'x' * (6 * 10**8); time.sleep(60)"
    monkeypatch.setattr(kernel, "MOST_BYTES", 7e8)
    with kernel.new_kernel([], 60, sandboxed=False) as running:
        for cell in (
            "!echo > {}",
            "x = !echo > {}",
            "!!echo > {}",
            "%%bash\necho > {}",
            "%%script sh\necho > {}",
            "%sx echo > {}",
        ):
            assert not run(running, cell.format(ran)), cell
        with pytest.raises(kernel.Lost, match="memory"):
            run(running, f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', {child!r}, {str(ran)!r}])")
    assert not ran.exists()
    wait_for(
        lambda: not [each for each in psutil.process_iter(["cmdline"]) if str(ran) in (each.info["cmdline"] or ())]
    )


def test_time_is_what_the_code_computes_or_sleeps_and_not_what_the_machine_withholds(monkeypatch):
    """The process is held up as far as the watcher can see: it is runnable, and gets no time."""
    with kernel.new_kernel([], 1, sandboxed=False) as running:
        with monkeypatch.context() as patch:
            patch.setattr(running, "_measure", lambda: (0, True))
            assert not run(running, "import time; time.sleep(2.5)")
        with pytest.raises(kernel.Lost, match="did not finish"):
            run(running, "time.sleep(60)")


def test_a_system_without_a_sandbox_is_refused_and_so_is_a_place_that_notebooks_can_read(tmp_path, monkeypatch):
    monkeypatch.setattr(linux_sandbox, "landlock_abi", lambda: 0)
    monkeypatch.setattr(sandbox.shutil, "which", lambda _name: None)
    with pytest.raises(attnlab.LabError, match="--no-sandbox"):
        cli("grade", tmp_path)
    monkeypatch.setattr(linux_sandbox, "landlock_abi", lambda: 1)
    monkeypatch.setattr(sandbox.shutil, "which", str)
    with pytest.raises(attnlab.LabError, match="every notebook can read"):
        cli("grade", sandbox.PACKAGE / "hand-in")


@pytest.mark.parametrize(
    ("own", "files", "cores"),
    [
        ("0::/job", {"job/cpu.max": "max 100000", "cpu.max": "350000 100000"}, 3),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("4:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "200000", "cpu,cpuacct/cpu.cfs_period_us": "100000"}, 2),
        ("4:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "-1", "cpu,cpuacct/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_cores_are_counted_within_a_containers_quota(tmp_path, monkeypatch, own, files, cores):
    for name, text in {**files, "own": own}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text + "\n", encoding="utf-8")
    monkeypatch.setattr(resources, "CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _process: range(64), raising=False)
    assert resources.usable_cores() == cores
