"""The whole site as a folder."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from plotly.offline import get_plotlyjs

from attnlab.course.lessons import SHIPPED, Lesson
from attnlab.course.lessons.reading import shipped_lessons
from attnlab.errors import LabError
from attnlab.i18n import LANGUAGES, _, speaking
from attnlab.site import archives, pages, runtime
from attnlab.site.document import SCRIPT, beside, folder_of, more_of, site_files, site_script
from attnlab.site.folder import INDEX, refuse_foreign_files, replace_site
from attnlab.site.recording import Workshop
from attnlab.subjects.finding import model_folder, shipped_names
from attnlab.topics import pages as topics
from attnlab.views.models import Models, OpenModel
from attnlab.views.spelling import distinct
from attnlab.web.nodes import Node

PLOTLY, WORKER, SERVICE_WORKER = "assets/plotly.min.js", "assets/worker.js", "service-worker.js"
QR = "assets/qrcode.js"
Tell = Callable[[str], None]


def _models(folders: Sequence[Path]) -> dict[str, OpenModel]:
    """By the name that a link gives: a lecturer's own is named after its folder."""
    places = {name: name for name in shipped_names()} | {
        str(model_folder(each)): each.resolve().name for each in folders
    }
    models = {name: Models().open(place) for place, name in distinct(places).items()}
    for opened in models.values():
        archives.require_runnable(opened)
    return models


def _engine(models: Mapping[str, OpenModel], tell: Tell) -> tuple[dict[str, bytes], Node | None]:
    """Its files, and what a page must know of them."""
    try:
        downloaded = runtime.runtime_files()
    except LabError as error:
        note = _(
            "The site is recorded only, so visitors cannot type a sentence. "
            "Run this again online, or after “attnlab fetch”."
        )
        tell(f"{error} {note}")
        return {PLOTLY: get_plotlyjs().encode()}, None
    files = {PLOTLY: downloaded[runtime.PLOTLY], QR: downloaded[runtime.QR], WORKER: beside("worker.js").encode()}

    def added(name: str, content: Mapping[str, bytes]) -> tuple[str, int]:
        path, files[path] = archives.archive(name, content)
        return path, len(files[path])

    parts = {
        "python": archives.python_files(downloaded),
        "library": archives.library_files(downloaded),
        "numpy": archives.numpy_files(downloaded),
        "lab": archives.lab_files(),
        "plotly": {PLOTLY: files[PLOTLY]},
    }
    added_parts = {name: added(name, content) for name, content in parts.items()}
    return files, {
        "archives": added_parts,
        "bytecode": archives.archive("bytecode", dict.fromkeys(files, b""))[0],  # only a browser's cache has it
        "models": {name: added(name, archives.model_files(opened)) for name, opened in models.items()},
    }


def _service_worker(files: Mapping[str, bytes], engine: Node) -> bytes:
    """It changes with any file, which makes a browser replace what it has stored."""
    version = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
    kept = [*(name for name in files if name.endswith(".html")), SCRIPT, WORKER, engine["archives"]["plotly"][0]]
    site = json.dumps({"version": version, "files": [*files, engine["bytecode"]], "kept": kept})
    return f"const SITE = {site};\n{beside('service_worker.js')}".encode()


def write_site(folder: Path, own: Sequence[Lesson], model_folders: Sequence[Path], tell: Tell) -> Path:
    """All pages are rendered before any is written, so a rendering error leaves an earlier site intact."""
    lesson_names = [f"lesson-{name}.html" for name in (*(f"own-{at + 1}" for at in range(len(own))), *SHIPPED)]
    shown = [each for each in (*topics(), "lessons") if each not in pages.LEFT_OUT]
    names = [folder_of(code) + name for code in LANGUAGES for name in (*map(pages.file_of, shown), *lesson_names)]
    refuse_foreign_files(folder, [*names, *map(more_of, names), PLOTLY, QR, SCRIPT, WORKER, SERVICE_WORKER])
    workshop = Workshop(list(models := _models(model_folders)))
    for name, opened in models.items():
        workshop.add(name, opened)
    files, engine = _engine(models, tell)
    files[SCRIPT] = site_script().encode()
    build = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
    site = {
        "engine": engine,
        "build": build,
        "pages": {each: pages.file_of(each) for each in shown},
        "lessons": list(SHIPPED),
    }
    for code in LANGUAGES:
        with speaking(code):
            lessons = dict(zip(lesson_names, [*own, *shipped_lessons().values()], strict=True))
            told = tell if code == "en" else lambda _note: None
            makers: dict[str, Callable[[], pages.Page]] = {
                pages.file_of(each): partial(pages.topic_page, each, workshop, lessons) for each in shown
            }
            makers |= {"glossary.html": pages.glossary_page, "lessons.html": partial(pages.lessons_page, lessons)}
            makers |= {name: partial(pages.lesson_page, each, workshop, told) for name, each in lessons.items()}
            for name, make in makers.items():
                files |= site_files(name, make(), site)
                tell(f"✓ {folder_of(code)}{name}")
    if engine:
        files[SERVICE_WORKER] = _service_worker(files, engine)
    replace_site(folder, files)
    return folder / INDEX
