"""Students follow on phones: charts fit, a swipe scrolls, a tap chooses, and the menu gets out of the way."""

import pytest
from playwright.sync_api import expect

from driving import Lab

SIZE = {"width": 390, "height": 844}


@pytest.fixture
def phone(browser, server):
    context = browser.new_context(viewport=SIZE, has_touch=True, is_mobile=True)
    opened = Lab(context, server.url)
    yield opened
    context.close()
    assert not opened.errors


def test_every_chart_fits_the_width_and_its_panels_are_stacked(phone):
    for name in ("heads", "by_hand", "scaling", "decoding", "claims", "next_word", "feed_forward"):
        page = phone.open(name)
        page.wait_for_selector(".lab-plot .main-svg")
        page.wait_for_function("[...document.querySelectorAll('.lab-plot')].every(each => each._fullLayout)")
        sizes = page.locator(".lab-plot").evaluate_all(
            "plots => plots.map(({_fullLayout: drawn}) => [drawn.width, drawn.xaxis.domain[1]])"
        )
        assert sizes, name
        assert all(300 < width <= SIZE["width"] and end == 1 for width, end in sizes), name
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth"), name


def test_a_swipe_scrolls_and_only_a_tap_picks_a_tile(phone):
    page = phone.open("heads", layer=0, head=0)
    tile, main = page.locator(".st-key-grid .barlayer .point").nth(7), page.get_by_test_id("stMain")
    tile.wait_for(state="attached")
    touch, box = page.context.new_cdp_session(page), tile.bounding_box()
    for kind, up in (("touchStart", 0), *(("touchMove", each) for each in range(20, 160, 20)), ("touchEnd", None)):
        points = [] if up is None else [{"x": box["x"] + 20, "y": box["y"] + 20 - up}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    phone.settle().wait_for_timeout(700)
    assert main.evaluate("main => main.scrollTop") > 50
    assert phone.query()["head"] == "0"
    main.evaluate("main => main.scrollTo(0, 0)")
    page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
    expect(page.locator(".answer")).to_contain_text("layer 1, head 1")


def test_choosing_a_page_closes_the_menu(phone):
    page = phone.open("by_hand")
    expect(menu := page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    page.wait_for_function("document.getAnimations().length == 0")  # it slides away
    page.get_by_test_id("stExpandSidebarButton").tap()
    expect(page.locator(".st-key-tools")).to_be_hidden()
    page.get_by_test_id("stSidebarNavLink").filter(has_text="Heads").tap()
    expect(page.locator("h1")).to_have_text("What does each head look at?")
    expect(menu).to_have_attribute("data-collapsed", "true")


def test_a_lesson_opens_at_its_question(phone):
    page = phone.open("lessons")
    page.locator(".st-key-start-since button").tap()
    expect(page.locator(".lesson small")).to_be_in_viewport()
