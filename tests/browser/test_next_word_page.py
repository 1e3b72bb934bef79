"""Three sliders on one chart, and a click that writes."""

from playwright.sync_api import expect


def test_the_bars_follow_a_drag_and_a_click_writes(lab):
    page = lab.open("next_word", writer="shakespeare", prompt="My lord, the k")
    chart, slider = page.locator(".st-key-next_bars .lab-plot"), page.get_by_role("slider", name="Top-k")
    expect(chart).to_contain_text("all others")
    slider.evaluate("slider => {slider.value = 0; slider.dispatchEvent(new Event('input'))}")
    expect(chart).to_contain_text("100%")
    assert "keep_k" not in lab.query()
    slider.dispatch_event("change")
    expect(page.locator(".answer")).to_contain_text("1 of 69")
    page.mouse.click(*lab.point_at(chart.locator(".barlayer .point").nth(11), 0.9))
    expect(page.locator(".written")).to_have_text("My lord, the ki")
    lab.settle()
    assert lab.query()["keep_k"] == "1"


def test_long_work_shows_progress_and_stops(lab):
    page = lab.open("heads", view="corpus", model="multi30k-en-de")
    expect(page.locator(".answer")).to_contain_text("Over 96 sentences")
    lines = "".join(f"{'A dog runs on the grass and ' * 6}{number} men watch.\n" for number in range(2000))
    many = {"name": "many.txt", "mimeType": "text/plain", "buffer": lines.encode()}  # so that the work outlasts a click
    lab.click("Your own sentences")
    page.locator("input[type=file]").first.set_input_files(many)
    stop = page.get_by_role("tabpanel").get_by_role("button", name="Stop")
    stop.click()
    expect(page.get_by_text("The work was stopped.")).to_be_visible()
    page.get_by_role("button", name="Start it again").click()
    stop.click()
    expect(page.get_by_text("The work was stopped.")).to_be_visible()
