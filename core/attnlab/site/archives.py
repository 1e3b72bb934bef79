"""The files that the browser's engine unpacks: Python, NumPy, the lab, and one archive for each model."""

import gzip
import hashlib
import io
import json
import re
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

import numpy as np

from attnlab.errors import LabError
from attnlab.figures.scripts import SCRIPTS, package_script
from attnlab.i18n import LANGUAGES, _, catalogue
from attnlab.model.in_numpy import lacking_parts
from attnlab.site import runtime
from attnlab.site.bundles import bundle
from attnlab.site.engine import MODEL_FILE, WEIGHTS_FILE
from attnlab.storage import PACKAGE, bundled
from attnlab.subjects.own import OwnModel
from attnlab.topics.play.journey import Journey, TooLong
from attnlab.topics.play.learning import RECORD, Learning
from attnlab.views.models import OpenModel

Files = dict[str, bytes]
_PURE_PYTHON = "markdown-it-py", "mdurl", "latex2mathml"
_UNUSED_IN_NUMPY = re.compile(
    r"/(tests|f2py|testing|_pyinstaller|include|lib/.*\.a)\b|_tests\.cpython|lapack_lite|\.(pyi|pxd|h|a)$"
)
_UNUSED_IN_THE_LAB = re.compile(
    r"^(ui|cli|upkeep|classroom|notebook|courseware|_bundle|course/(exercises|grading))/|__pycache__|\.po$"
)


def archive(name: str, files: Mapping[str, bytes]) -> tuple[str, bytes]:
    """Its path, which holds a hash, and its bytes.

    It is compressed here, since some hosts do not compress. Named .gz, it would be unpacked by others on the way.
    """
    content = gzip.compress(bundle(files), 6, mtime=0)
    return f"engine/{re.sub(r'[^A-Za-z0-9-]', '_', name)}-{hashlib.sha256(content).hexdigest()[:10]}.bin", content


def _unzipped(content: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(content)) as opened:
        return {name: opened.read(name) for name in opened.namelist() if not name.endswith("/")}


def python_files(downloaded: Mapping[str, bytes]) -> Files:
    """With an empty zip in place of the standard library. From a zip, Python compiles each module twice."""
    zipfile.ZipFile(empty := io.BytesIO(), "w").close()
    return {name: downloaded[name] for name in runtime.PYODIDE} | {runtime.LIBRARY: empty.getvalue()}


def library_files(downloaded: Mapping[str, bytes]) -> Files:
    return {f"lib/python3.14/{name}": each for name, each in _unzipped(downloaded[runtime.LIBRARY]).items()}


def numpy_files(downloaded: Mapping[str, bytes]) -> Files:
    return {
        name: each for name, each in _unzipped(downloaded[runtime.NUMPY]).items() if not _UNUSED_IN_NUMPY.search(name)
    }


def _inside(folder: Path, pattern: str) -> dict[str, Path]:
    return {each.relative_to(folder).as_posix(): each for each in sorted(folder.glob(pattern)) if each.is_file()}


def lab_files() -> Files:
    """The package, the records that live views read, and the libraries that those views import, with their licences."""
    paths = {
        f"attnlab/{name}": each
        for name, each in _inside(PACKAGE, "**/*").items()
        if not _UNUSED_IN_THE_LAB.search(name)
    }
    for pattern in ("experiments/*", "recorded/*/run.json", "recorded/*/metrics.jsonl"):
        paths |= {
            f"attnlab/_bundle/pretrained/{name}": each for name, each in _inside(bundled("pretrained"), pattern).items()
        }
    for library in _PURE_PYTHON:
        paths |= {
            str(each): Path(each.locate())
            for each in metadata.files(library) or ()
            if each.suffix != ".pyc" and ".." not in each.parts and each.name != "RECORD"
        }
    files = {name: path.read_bytes() for name, path in paths.items()}
    for package, name in SCRIPTS:
        folder = package.replace(".", "/")
        files |= {f"{folder}/__init__.py": b"", f"{folder}/{name}": package_script(package, name).encode()}
    return files | {
        f"attnlab/locales/{code}.json": json.dumps(catalogue(code), ensure_ascii=False).encode() for code in LANGUAGES
    }


def require_runnable(opened: OpenModel) -> None:
    if not isinstance(model := opened.subject, OwnModel):
        raise LabError(_("{name} is a Hugging Face model. A browser runs only the lab's own.").format(name=model.name))
    if lacking := lacking_parts(model.config):
        message = _("A browser runs the paper's parts and GPT's, and {name} has others: {parts}.")
        raise LabError(message.format(name=model.name, parts=", ".join(lacking)))


def model_files(opened: OpenModel) -> Files:
    model, weights = opened.own, io.BytesIO()
    exact = model.arrays()
    halves = {name: each.astype(np.float16) for name, each in exact.items()}  # all but an unfinished run are stored so
    np.savez(weights, **halves if all(map(np.array_equal, exact.values(), halves.values())) else exact)
    about = {
        "config": asdict(model.config),
        "vocabulary": [model.tokenizer.pieces, model.tokenizer.scores, model.tokenizer.leading_space],
        "words": model.words and vars(model.words),
        "examples": list(map(asdict, opened.examples)),
        "data": opened.data.name,  # and not its files, whose paths are nobody's business
    }
    text = min((each.source for each in opened.examples), key=len, default=model.token(model.vocabulary_size - 1))
    for each in (*(example.source for example in opened.examples[:1]), text, text[:8]):
        with suppress(TooLong):
            record = Learning.of(model, Journey.of(model, each), opened.examples).record()
            break
    return {MODEL_FILE: json.dumps(about).encode(), WEIGHTS_FILE: weights.getvalue(), RECORD: record}
