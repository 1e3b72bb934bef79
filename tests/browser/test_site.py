"""The static site: live from a plain file server under a path, and recorded from a folder."""

import re
import shutil
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

import attnlab
from addresses import findings
from attnlab.course import lessons
from attnlab.course.lessons.reading import read_lesson
from attnlab.site import runtime
from attnlab.site.serving import site_server
from driving import Lab, serious_findings
from support import FIXTURES, HUB_HOME, cli, process


@pytest.fixture(scope="module")
def site(tmp_path_factory, finished_run):
    folder = tmp_path_factory.mktemp("site")
    own = (FIXTURES / "v2/lesson.md").read_text(encoding="utf-8").replace("What happens", "</script><b>x")
    (folder / "own.md").write_text(own, encoding="utf-8")
    runtime.runtime_files(HUB_HOME / "data")  # downloaded once
    shutil.copytree(HUB_HOME / "data" / runtime.FOLDER, folder / "empty" / runtime.FOLDER)
    with pytest.MonkeyPatch.context() as no_hub_model:
        for name in ("ATTNLAB_HOME", "ATTNLAB_DATA", "HF_HOME", "HF_HUB_CACHE"):
            no_hub_model.setenv(name, str(folder / "empty"))
        building = process("site", folder / "out", "--lesson", folder / "own.md", "--model", finished_run)
        assert building.communicate()[0].strip().endswith("index.html")
    return folder / "out"


@pytest.fixture
def host(site):
    with site_server(site.parent, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(
            url=f"http://127.0.0.1:{server.server_port}/out/", stop=lambda: (server.shutdown(), server.server_close())
        )
        server.shutdown()


@pytest.fixture
def visitor(browser):
    """A tab with no app behind it. Every test also proves that no other host is asked, and that no script fails."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    yield (opened := Lab(context, ""))
    context.close()
    assert (opened.blocked, opened.errors) == ([], [])


def live(page):
    expect(page.locator("[data-view=page]")).to_have_attribute("data-state", "live", timeout=90_000)


def enter(page, text):
    page.get_by_label("Sentence", exact=True).fill(text)
    page.keyboard.press("Enter")


def saved(page, button):
    with page.expect_download() as saving:
        button.click()
    return saving.value.path().read_bytes()


def test_it_is_small_and_every_link_leads_to_a_file(site):
    assert sum((site / each).stat().st_size for each in ("index.html", "assets/lab.js")) < 1e6
    needed = [each for each in site.glob("engine/*") if re.match("python|library|numpy|lab|plotly|en-de", each.name)]
    assert sum(each.stat().st_size for each in needed) < 28e6
    for page in site.rglob("*.html"):
        for address in re.findall(
            r'<(?:a href|script src)="(?!https://arxiv)([^"#]+)', page.read_text(encoding="utf-8")
        ):
            assert (page.parent / address).is_file(), (page, address)


def test_a_sentence_that_is_typed_early_goes_live_through_the_pages_and_then_offline(visitor, host, en_de):
    page, text = visitor.page, "Two <b>cats</b> sleep."
    page.goto(f"{host.url}heads.html")
    expect(page.locator(".answer")).to_have_text(findings("heads"))
    enter(page, text)
    live(page)
    expect(page.locator(".answer")).to_have_text(
        findings("heads", text=text, **{key: visitor.query()[key] for key in ("layer", "head")})
    )
    page.get_by_role("button", name="Encoder").click()
    live(page)
    page.mouse.click(*visitor.point_at(page.locator(".barlayer .point").first))
    expect(page.locator(".answer")).to_have_text(findings("heads", text=text, attention="encoder", layer=0, head=0))
    assert (visitor.query()["text"], visitor.query()["head"]) == (text, "0")

    page.get_by_text("Download", exact=True).click()
    weights = [
        float(row.rpartition(",")[2])
        for row in saved(page, page.get_by_role("button", name="CSV")).decode().splitlines()[1:]
    ]
    np.testing.assert_allclose(weights, en_de.trace(text).attention("encoder")[0, 0].ravel(), atol=1e-4)
    assert b"<svg" in saved(page, page.get_by_role("button", name="SVG"))

    page.get_by_text("Experiments").click()
    page.get_by_role("link", name="What matters?").click()
    page.get_by_role("tab", name="Patching").click()
    expect(page.locator(".state")).to_contain_text("attnlab app")
    page.get_by_role("tab", name="The logit lens").click()
    expect(page.locator(".answer")).to_have_text(findings("matters", test="lens", text=text))
    page.get_by_label("Model", exact=True).select_option("run")
    expect(page.locator(".sentences")).not_to_contain_text("Katzen")

    page.evaluate("navigator.serviceWorker.ready")
    host.stop()
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{host.url}?text=A+dog+runs.&lang=zh&model=en-de")
    live(page)
    expect(page.locator(".lab-play .picture")).to_contain_text("Hund")
    expect(page.locator("h1")).to_contain_text("句子")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_without_its_engine_the_site_says_why_and_keeps_the_text(visitor, host):
    visitor.page.context.route("**/engine/numpy-*", lambda route: route.fulfill(status=404))
    visitor.page.goto(f"{host.url}heads.html?text=Mine.")
    expect(visitor.page.get_by_role("status")).to_contain_text("HTTP 404")
    expect(visitor.page.locator(".state")).to_contain_text("recorded example")
    expect(visitor.page.get_by_label("Sentence", exact=True)).to_have_value("Mine.")
    visitor.page.get_by_role("tab", name="Inside a head").click()
    expect(visitor.page.locator(".inside").first).to_be_visible()


def test_every_lesson_draws_each_step_or_says_why_not(visitor, site):
    for name in lessons.SHIPPED:
        visitor.page.goto((site / f"lesson-{name}.html").as_uri())
        visitor.page.evaluate("dispatchEvent(new Event('beforeprint'))")
        steps = read_lesson(lessons.shipped_path(name)).steps
        for section, step in zip(visitor.page.locator(".step").all(), steps, strict=True):
            if step.page and "attnlab fetch" not in section.inner_text():
                expect(section).to_contain_text(step.explanation.partition("\n")[0], use_inner_text=True)
                expect(section.locator(".main-svg, .picture, .lab-table, .inside").first).to_be_visible()
    assert "left out" in (site / "lesson-media.html").read_text(encoding="utf-8")


def test_a_question_is_answered_and_a_slider_gives_the_apps_finding(visitor, site):
    visitor.page.goto((site / "lesson-own-1.html").as_uri())
    expect(visitor.page.locator(".asking")).to_contain_text("</script><b>x")
    visitor.page.get_by_role("button", name="flatter").click()
    expect(visitor.page.get_by_text("Not this time")).to_be_visible()
    expect(visitor.page.locator("#score")).to_contain_text("You got 0 of 1 right.")
    expect(visitor.page.locator("#score a")).to_have_attribute("href", "#step-1")
    expect(visitor.page.locator(".answer")).to_have_text(findings("scaling", d_k=512))
    visitor.page.get_by_role("slider").press("ArrowLeft")
    expect(visitor.page.locator(".answer")).to_have_text(findings("scaling", d_k=384))


def test_the_door_plays_and_leads_to_the_heads_in_chinese_on_a_phone(visitor, site):
    page = visitor.page
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto((site / "index.html").as_uri())
    page.locator(".lab-play .next").click()
    expect(page.locator(".lab-play")).not_to_have_attribute("data-scene", "start")
    expect(page.get_by_role("status")).to_contain_text("from a folder")
    page.get_by_text("The parts").click()
    page.get_by_role("link", name="Heads", exact=True).click()
    page.get_by_role("link", name="简体中文").click()
    page.mouse.click(*visitor.point_at(page.locator(".barlayer .point").first))
    expect(page.locator(".answer")).to_contain_text("第 0 层")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_anothers_page_is_never_replaced(tmp_path):
    (tmp_path / "index.html").write_text("my course", encoding="utf-8")
    with pytest.raises(attnlab.LabError, match="already exists"):
        cli("site", tmp_path)


def test_the_lessons_page_saves_one_lesson_as_a_file(lab, tmp_path):
    lab.open("lessons").locator(".st-key-files-scaling button:visible").first.click()
    with lab.page.expect_download(timeout=90_000) as saving:
        lab.page.locator(".st-key-save-scaling button:visible").click()
    saving.value.save_as(tmp_path / "lesson.html")
    lab.page.goto((tmp_path / "lesson.html").as_uri())
    expect(lab.page.locator("#step-1 .main-svg").first).to_be_visible()


def test_a_shared_iframe_shows_the_figure_alone_and_live_in_another_sites_page(visitor, host, tmp_path):
    page = visitor.page
    page.goto(f"{host.url}scaling.html?slide=spread&d_k=64")
    page.get_by_text("Share", exact=True).click()
    expect(page.get_by_alt_text("QR code")).to_be_visible()
    expect(page.get_by_role("textbox", name="Link")).to_have_value(re.compile(r"scaling\.html\?.*d_k=64"))
    (tmp_path / "index.html").write_text(page.get_by_label("For a course page").input_value(), encoding="utf-8")
    with site_server(tmp_path, 0) as course:
        threading.Thread(target=course.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{course.server_port}/")
        course.shutdown()
    inside = page.frame_locator("iframe")
    live(inside)
    expect(inside.locator(".answer")).to_have_text(findings("scaling", slide="spread", d_k=64))
    expect(inside.locator(".lab-plot")).to_be_in_viewport(ratio=1)
    expect(inside.locator("nav, [role=tab], #share").locator("visible=true")).to_have_count(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_on_any_page(visitor, site, scheme):
    """Every page in English, and in the dark a Chinese page of each kind."""
    found, page = {}, visitor.page
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    kinds = "index", "heads", "claims", "next_word", "train", "glossary", "lessons", "lesson-layer"
    for file in sorted(site.glob("*.html")) if scheme == "light" else (site / f"zh/{each}.html" for each in kinds):
        page.goto(file.as_uri())
        page.wait_for_function("[...document.querySelectorAll('.lab-plot')].every(each => each._fullLayout)")
        found[file.name] = serious_findings(page)
    assert len(found) > (30 if scheme == "light" else 7)
    assert {name: each for name, each in found.items() if each} == {}
