from playwright.sync_api import expect


def test_a_click_switches_a_head_or_a_layer_off_and_on(lab):
    page = lab.open("matters")
    tiles = page.locator(".st-key-switches .barlayer .point")
    for tile, off in ((6, 1), (19, 5), (6, 4)):
        page.mouse.click(*lab.point_at(tiles.nth(tile)))
        expect(page.locator(".answer")).to_contain_text(f"Heads off: {off}.")
        lab.settle()
    assert lab.query()["heads_off"] == ",".join(f"cross-3-{head}" for head in range(4))
    expect(page.locator("mark.differs").first).to_be_visible()


def test_a_disagreement_is_found(lab):
    page = lab.open("matters", test="attribution")
    lab.click("Find a word where they disagree")
    expect(page.locator(".answer")).to_contain_text("but integrated gradients point to")


def test_a_click_on_a_result_shows_its_sum_which_follows_an_edit(lab):
    page = lab.open("by_hand")
    page.mouse.click(*lab.point_at(page.locator(".st-key-matrices .barlayer .point").nth(1)))
    expect(page.locator(".answer")).to_have_text("Row A of X × column 2 of W_Q = 1 × 1 + 0 × 1 = 1")
    lab.type("X, row 1, column 2", "2,5")
    expect(page.locator(".answer")).to_contain_text("1 × 1 + 2.5 × 1 = 3.5")
    lab.click("Worksheet")
    page.get_by_label("Seed").fill("7")  # with no Enter
    for label, name in (("Worksheet (PDF)", "worksheet-7.pdf"), ("Answer key (PDF)", "answers-7.pdf")):
        with page.expect_download() as download:
            lab.click(label)
        assert download.value.suggested_filename == name
        assert download.value.path().read_bytes().startswith(b"%PDF")


def test_quick_clicks_on_heads_all_count(lab):
    page = lab.open("matters")
    places = [lab.point_at(page.locator(".st-key-switches .barlayer .point").nth(tile)) for tile in (0, 1, 2, 5, 6)]
    for place in places:
        page.mouse.click(*place)
    expect(page.locator(".answer")).to_contain_text("Heads off: 5.")


def test_a_measurement_that_is_stopped_stays_stopped(lab):
    lab.page.goto(f"{lab.url}/cost?cost=table1&timed=here&longest=131072")
    lab.page.get_by_role("tabpanel").get_by_role("button", name="Stop").click()
    expect(lab.page.get_by_text("The work was stopped.")).to_be_visible()
