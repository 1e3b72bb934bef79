import ast
import os
import re
import subprocess
import sys
import tarfile
import zipfile

import pytest
from babel.messages.extract import extract_from_dir

from support import ROOT, SMALL_RUN, environment

NOT_ON_A_GPU_SERVER = [
    "streamlit",
    "plotly",
    "bertviz",
    "mpld3",
    "xstatic",
    "pandas",
    "platformdirs",
    "tensorboard",
    "sacremoses",
    "openpyxl",
]


def python(*arguments, **options):
    result = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.slow
def test_a_wheel_built_from_the_source_archive_runs_outside_the_checkout(tmp_path):
    python("-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path, cwd=ROOT)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        archive.extractall(tmp_path / "source", filter="data")
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=next((tmp_path / "source").iterdir()))
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert {path.name.split("-")[0] for path in (tmp_path / "site").iterdir()} == {"attnlab", "attention_lab"}
    assert (tmp_path / "site/attnlab/_bundle/app/.streamlit/config.toml").is_file()
    script = """
from streamlit.testing.v1 import AppTest
from attnlab.recipes import recipe_names
from attnlab.storage import bundled
app = AppTest.from_file(bundled("app") / "page.py", default_timeout=120).run()
assert app.title and not app.exception and not app.error and "reverse" in recipe_names()
print(bundled("pretrained"))
"""
    output = python("-c", script, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path / "site")})
    assert output.strip() == str(tmp_path / "site/attnlab/_bundle/pretrained")


def test_training_and_decoding_need_none_of_the_apps_packages(tmp_path):
    script = f"""
import sys
sys.modules.update(dict.fromkeys({NOT_ON_A_GPU_SERVER}))
from attnlab.cli.main import app
assert "torch" not in sys.modules
app(["train", *{SMALL_RUN}, "--out", "run"], standalone_mode=False)
open("lines", "w").write("1 2 3")
app(["evaluate", "--model", "run", "--source", "lines", "--reference", "lines"], standalone_mode=False)
app(["inspect", "1 2 3", "--model", "run", "--output", "a.npz"], standalone_mode=False)
"""
    python("-c", script, cwd=tmp_path, env=environment())
    assert (tmp_path / "a.npz").is_file()


def test_pages_do_not_import_torch():
    for page in (ROOT / "pages").glob("*.py"):
        for node in ast.walk(ast.parse(page.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "torch" not in ast.unparse(node), page


def test_gettext_can_extract_every_text():
    for folder in (ROOT / "core", ROOT / "pages", ROOT / "app"):
        paths = [path for path in folder.rglob("*.py") if path.name != "i18n.py"]  # it defines them
        nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]
        calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "_"]
        extracted = {each[2] for each in extract_from_dir(folder) if isinstance(each[2], str)}
        assert {ast.literal_eval(call.args[0]) for call in calls} == extracted


def test_only_one_file_knows_streamlits_markup():
    sources = [path for top in ("core", "pages", "app") for path in (ROOT / top).rglob("*.[pjc][ys]*")]
    knowing = [path.name for path in sources if re.search(rb"data-(test|baseweb)", path.read_bytes())]
    assert [name for name in knowing if not name.endswith(".pyc")] == ["streamlit_dom.py"]
