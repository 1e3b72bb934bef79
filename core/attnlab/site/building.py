"""The whole site as a folder, and one lesson as a single file."""

from collections.abc import Callable, Sequence
from functools import cache
from html import escape
from pathlib import Path

from plotly.offline import get_plotlyjs

from attnlab import __version__
from attnlab.course.lessons import SHIPPED, Lesson, read_lesson, shipped_path
from attnlab.figures import in_browser
from attnlab.figures.player import player_css, player_script
from attnlab.i18n import LANGUAGES, _, language, speaking
from attnlab.site import pages
from attnlab.site.folder import INDEX, MADE_BY, refuse_foreign_files, replace_site
from attnlab.site.packing import packed
from attnlab.site.pages import Page

_PLOTLY, _SCRIPT = "assets/plotly.min.js", "assets/lab.js"


def _beside(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@cache
def _script() -> str:
    """The player and chart scripts are each wrapped in a function, so that their names cannot clash."""
    return (
        f"const createPlayer = (() => {{{player_script()}\nreturn createPlayer}})();\n"
        f"const showChart = (() => {{{in_browser.SCRIPT}\nreturn showChart}})();\n{_beside('site.js')}"
    )


def _document(page: Page, menu: str, scripts: str) -> bytes:
    about = _(
        "Every figure was computed by Attention Lab {version}, from a real model or run. To train a model, or to type "
        "a sentence of your own, install the lab."
    ).format(version=__version__)
    if language() != "en":
        about += _("This text is model-translated from English.")
    data = packed({"views": page.views, "template": in_browser.TEMPLATE, "chartMarkup": in_browser.HTML})
    return (
        f'<!doctype html><html lang="{"zh-Hans" if language() == "zh" else "en"}"><meta charset="utf-8">{MADE_BY}'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"<title>{escape(page.title)} · Attention Lab</title>"
        f"<style>{_beside('site.css')}{in_browser.CSS}{player_css()}</style>"
        f"{menu}<main><h1>{escape(page.title)}</h1>{page.body}</main><footer>{escape(about)}</footer>"
        f'<script type="application/json" id="parts">{data}</script>{scripts}</html>'
    ).encode(errors="replace")


def lesson_file(lesson: Lesson) -> bytes:
    """A self-contained HTML file, with the scripts inlined."""
    return _document(pages.lesson_page(lesson), "", f"<script>{get_plotlyjs()}</script><script>{_script()}</script>")


def _folder_of(code: str) -> str:
    return "" if code == "en" else f"{code}/"


def _in_site(name: str, page: Page) -> bytes:
    root = "../" if _folder_of(language()) else ""
    links = {
        INDEX: _("Play"),
        f"{INDEX}#lessons": _("Lessons"),
        "heads.html": _("Heads"),
        "glossary.html": _("Glossary"),
    }
    links |= {f"{root}{_folder_of(code)}{name}": label for code, label in LANGUAGES.items() if code != language()}
    menu = "".join(f'<a href="{address}">{label}</a>' for address, label in links.items())
    scripts = "".join(
        f'<script src="{root}{each}"></script>' for each in (*([_PLOTLY] if page.has_charts else []), _SCRIPT)
    )
    return _document(page, f"<nav><b>Attention Lab</b>{menu}</nav>", scripts)


def write_site(folder: Path, own: Sequence[Lesson], tell: Callable[[str], None]) -> Path:
    """All pages are rendered before any is written, so a rendering error leaves an earlier site intact."""
    lesson_names = [f"lesson-{name}.html" for name in (*(f"own-{at + 1}" for at in range(len(own))), *SHIPPED)]
    names = [INDEX, "heads.html", "glossary.html", *lesson_names]
    files = {_PLOTLY: get_plotlyjs().encode(), _SCRIPT: _script().encode()}
    refuse_foreign_files(folder, [*(_folder_of(code) + name for code in LANGUAGES for name in names), *files])

    def draw(name: str, page: Page) -> None:
        files[_folder_of(language()) + name] = _in_site(name, page)
        tell(f"✓ {_folder_of(language())}{name}")

    for code in LANGUAGES:
        with speaking(code):
            shipped = (read_lesson(shipped_path(name)) for name in SHIPPED)
            lessons = dict(zip(lesson_names, [*own, *shipped], strict=True))
            draw(INDEX, pages.first_page(lessons))
            draw("heads.html", pages.heads_page())
            draw("glossary.html", pages.glossary_page())
            for name, lesson in lessons.items():
                draw(name, pages.lesson_page(lesson, tell if code == "en" else lambda _note: None))
    replace_site(folder, files)
    return folder / INDEX
