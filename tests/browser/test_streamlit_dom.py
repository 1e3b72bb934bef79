"""What the app assumes of Streamlit's insides."""

from playwright.sync_api import expect

from attnlab.ui.shell.streamlit_dom import SELECTORS
from driving import Lab, start_app, stop_app

# Some elements come and go, so this notes each selector that ever matches.
WATCH = """selectors => {
  window.matched = new Set();
  const look = () => selectors.forEach(each => document.querySelector(each) && matched.add(each));
  new MutationObserver(look).observe(document, {subtree: true, childList: true, attributes: true});
}"""


def test_every_selector_still_matches(browser, tmp_path):
    server, matched = start_app(tmp_path), set()  # a new one, which must still measure
    try:
        lab = Lab(context := browser.new_context(viewport={"width": 1280, "height": 720}), server.url)
        context.add_init_script(f"({WATCH})({list(SELECTORS.values())})")
        measuring = ("cost", {"cost": "table1", "timed": "here"}), ("decoding", {"way": "cache", "written": 256})
        for name, query in (*measuring, ("lessons", {}), ("heads", {"model": "no"}), ("heads", {})):
            matched |= set(lab.open(name, **query).evaluate("[...matched]"))
        lab.page.get_by_label("Sentence", exact=True).fill("Half typed")
        expect(lab.page.locator(SELECTORS["ST_TEXT_BOX_HINT"]).first).to_be_attached()
        matched |= set(lab.page.evaluate("[...matched]"))
        lab.page.set_viewport_size({"width": 390, "height": 844})
        for name, selector in SELECTORS.items():
            if selector not in matched:
                expect(lab.page.locator(selector).first, name).to_be_attached()
        context.close()
    finally:
        stop_app(server)


def test_a_chart_says_so_when_plotly_does_not_arrive(lab):
    lab.page.add_init_script("Object.defineProperty(window, 'Plotly', {set() {}})")
    lab.page.add_init_script("Date.now = () => performance.timeOrigin + 10 * performance.now()")  # time flies
    expect(lab.open("by_hand").get_by_role("alert").first).to_contain_text("The chart library has not loaded")
