"""Play as a lecturer drives it: it runs in the browser, and the address follows."""

import numpy as np
import pytest
from playwright.sync_api import expect

from addresses import played
from driving import Lab
from support import cli

LONG = (  # the sentence of the paper's Figure 3
    "It is in this spirit that a majority of American governments have passed new laws since 2009 making the "
    "registration or voting process more difficult."
)
# For each ribbon, its width where it starts: the path's first point and its last.
WIDTHS = """paths => paths.map((path) => {
  const points = path.getAttribute("d").match(/[-\\d.]+,[-\\d.]+/g).map((each) => parseFloat(each));
  return [Number(path.parentElement.dataset.key.split(":").at(-1)), points.at(-1) - points[0]];
})"""
OUTSIDE = """picture => {
  const frame = picture.getBoundingClientRect();
  return [...picture.querySelectorAll("text")].filter((text) => {
    const box = text.getBoundingClientRect();
    const beyond = Math.max(frame.left - box.left, box.right - frame.right, box.bottom - frame.bottom);
    return text.textContent && beyond > 4;
  }).map((text) => text.textContent);
}"""


def at(page, scene):
    expect(page.locator(".lab-play")).to_have_attribute("data-scene", scene)
    expect(page.locator(".lab-play")).not_to_have_attribute("data-moving", "")


def test_it_plays_steps_and_scrubs_with_no_rerun_and_the_link_holds_the_scene(lab):
    page, reruns = lab.open(""), []
    page.expose_function("rerun", lambda: reruns.append(1))
    page.evaluate(
        "() => {const send = WebSocket.prototype.send;"
        "WebSocket.prototype.send = function (x) {rerun(); send.call(this, x)}}"
    )
    page.locator(".invite").click()
    expect(page.locator(".lab-play")).to_have_attribute("data-scene", "pieces")
    page.keyboard.press("Space")
    at(page, "pieces")
    for key, scene in (("PageDown", "vectors"), ("ArrowRight", "positions"), ("PageUp", "vectors")):
        page.keyboard.press(key)
        at(page, scene)
    page.get_by_role("slider", name="Time").fill("42")
    at(page, "values")
    assert not reruns
    assert lab.query()["scene"] == "values"
    lab.open("play", **lab.query())
    at(page, "values")
    expect(page.get_by_text("Page not found")).to_have_count(0)
    page.locator(".lab-play .small a").click()
    expect(page.locator(".inside").first).to_be_visible()
    lab.settle().go_back()
    at(page, "values")
    lab.type("Sentence", "A dog runs.")
    at(page, "start")
    expect(page.locator(".picture")).to_contain_text("Hund")


def test_ribbons_are_as_wide_as_the_weights_and_a_hover_asks_for_another_word(lab):
    shot = played().scenes["values"].shots[0]
    weights, page = np.array(*shot.lanes[3].weights.values()), lab.open("", scene="values")
    for asker in (shot.focus, 1):
        page.locator(f"[data-key='read:{asker}']").hover()
        expect(page.locator(".tip")).to_contain_text(f"{weights[asker].max():.0%}")
        givers, widths = np.array(page.locator(".ribbons path").evaluate_all(WIDTHS)).T
        drawn = weights[asker, givers.astype(int)]
        np.testing.assert_allclose(widths / widths.sum(), drawn / drawn.sum(), atol=0.005)


@pytest.mark.parametrize("size", [(1280, 720), (390, 844)])
def test_the_saved_file_plays_offline_and_fits_a_long_sentence(browser, tmp_path, size):
    cli("tour", LONG, "--output", file := tmp_path / "tour.html")
    context = browser.new_context(
        viewport=dict(zip(("width", "height"), size, strict=True)), reduced_motion="reduce", offline=True
    )
    lab, seen = Lab(context, ""), []
    lab.page.goto(file.as_uri())
    while (scene := lab.page.locator(".lab-play").get_attribute("data-scene")) not in seen:
        seen.append(scene)
        assert lab.page.locator(".picture").evaluate(OUTSIDE) == [], scene
        assert "NaN" not in lab.page.locator(".picture").inner_html()
        lab.page.keyboard.press("PageDown")
    assert seen == list(played(text=LONG).scenes)
    assert lab.page.url.endswith("#scene=better")
    assert (lab.errors, lab.blocked) == ([], [])
    context.close()


def test_the_download_is_the_tour(lab):
    page = lab.open("", text="A cat sleeps.")
    with page.expect_download() as download:
        lab.click("Download")
    assert "A cat sleeps." in download.value.path().read_text(encoding="utf-8")


def test_space_plays_after_a_click_on_another_button(lab):
    page = lab.open("")
    page.locator(".lab-play .slower").click()
    page.keyboard.press("Space")
    expect(page.locator(".lab-play")).to_have_attribute("data-offers", "pause")
    expect(page.locator(".lab-play .slower")).to_have_attribute("aria-pressed", "true")
