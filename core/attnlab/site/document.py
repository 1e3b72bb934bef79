"""A page as an HTML file."""

from functools import cache
from html import escape
from pathlib import Path

from plotly.offline import get_plotlyjs

from attnlab import __version__
from attnlab.course.lessons import Lesson
from attnlab.i18n import LANGUAGES, _, joined, language
from attnlab.site import pages
from attnlab.site.engine import how_to_run
from attnlab.site.folder import INDEX, MADE_BY
from attnlab.site.packing import packed
from attnlab.site.pages import Page
from attnlab.site.recording import Workshop
from attnlab.views.contents import sections
from attnlab.web import assets
from attnlab.web.assets import renderer_css, renderer_script, renderer_words
from attnlab.web.nodes import Node

SCRIPT = "assets/lab.js"


def beside(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@cache
def site_script() -> str:
    return renderer_script() + "".join(map(beside, ("loading.js", "views.js", "sharing.js", "site.js")))


@cache
def _css() -> str:
    return beside("site.css") + renderer_css() + assets.beside("lesson.css") + assets.beside("veil.css")


def _words() -> Node:
    return renderer_words() | {
        "loading": _("Loading the model, so that you can type your own sentence…"),
        "live": _("Live"),
        "stop": _("Stop"),
        "whole": _("Open in Attention Lab"),
        "score": _("You got {right} of {count} right."),
        "missed": _("Look at these again:"),
        "elsewhere": joined(_("This is a recorded example, since it needs PyTorch or a larger model."), how_to_run()),
        "waiting": _("This is still the recorded example. Your settings apply as soon as the model has loaded."),
        "unapplied": _("This is the recorded example, and not what your link or your text asks for."),
        "folder": _(
            "Only recorded examples work from a folder. To type your own sentence, put this site on a web server, "
            "or run “attnlab site FOLDER --serve”."
        ),
        "unbuilt": _(
            "Only recorded examples work here, since this copy was made without the engine "
            "that runs models in a browser."
        ),
        "failed": _(
            "Only recorded examples work, since the engine could not load ({cause}). Reload the page to try again."
        ),
        "fault": _("That did not work ({cause}). Check your connection, and try again."),
    }


def _html(page: Page, data: Node, menu: str, scripts: str) -> bytes:
    about = _("Every figure comes from a real model or run. Attention Lab {version} made this page.").format(
        version=__version__
    )
    if language() != "en":
        about += _("This text is model-translated from English.")
    views = {name: each.states for name, each in page.views.items()}
    content = packed(
        {"lang": language(), "words": _words(), "views": views, "formula": page.formula, "keys": page.keys, **data}
    )
    return (
        f'<!doctype html><html lang="{"zh-Hans" if language() == "zh" else "en"}"><meta charset="utf-8">{MADE_BY}'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"<title>{escape(page.title)} · Attention Lab</title><style>{_css()}</style>"
        f'<body>{menu}<main><header><h1>{escape(page.title)}</h1><div id="status" role="status"></div></header>'
        f"{page.body}</main><footer>{escape(about)}</footer>"
        f'<script type="application/json" id="parts">{content}</script>{scripts}</html>'
    ).encode(errors="replace")


def _frames(page: Page, chosen: slice) -> dict[str, Node]:
    return {
        f"{name} {at}": frame for name, each in page.views.items() for at, frame in list(enumerate(each.frames))[chosen]
    }


def lesson_file(lesson: Lesson) -> bytes:
    """A self-contained HTML file, with the scripts inlined."""
    from attnlab.subjects.finding import shipped_names

    page = pages.lesson_page(lesson, Workshop(shipped_names()))
    scripts = f"<script>{get_plotlyjs()}</script><script>{site_script()}</script>"
    return _html(page, {"frames": _frames(page, slice(None))}, "", scripts)


def folder_of(code: str) -> str:
    return "" if code == "en" else f"{code}/"


def more_of(name: str) -> str:
    """The script with a page's other recorded states. It is loaded only when one is asked for."""
    return f"recorded/{name.removesuffix('.html')}.js"


def _menu(name: str, root: str) -> str:
    def link(page: str, title: str) -> str:
        current = ' aria-current="page"' * (pages.file_of(page) == name)
        return f'<a href="{pages.file_of(page)}"{current}>{escape(title)}</a>'

    groups = []
    for group, titles in sections().items():
        links = "".join(link(page, title) for page, title in titles.items() if page not in pages.LEFT_OUT)
        groups.append(
            links
            if len(titles) == 1
            else f'<details name="menu"><summary>{group}</summary><div>{links}</div></details>'
        )
    others = (
        f'<a href="{root}{folder_of(code)}{name}" hreflang="{code}">{label}</a>'
        for code, label in LANGUAGES.items()
        if code != language()
    )
    return f'<nav><a href="{INDEX}"><b>Attention Lab</b></a>{"".join(groups)}{"".join(others)}</nav>'


def site_files(name: str, page: Page, site: Node) -> dict[str, bytes]:
    """The page, and its other states. `site` is what every page knows of the whole."""
    path, root = folder_of(language()) + name, "../" * bool(folder_of(language()))
    data = {"frames": _frames(page, slice(1)), "root": root or "./", "more": more_of(path), **site}
    html = _html(page, data, _menu(name, root), f'<script src="{root}{SCRIPT}"></script>')
    more = f'takeRecorded("{more_of(path)}", {packed(_frames(page, slice(1, None)))});'
    return {path: html, more_of(path): more.encode(errors="replace")}
