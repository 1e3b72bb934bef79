import pytest
from playwright.sync_api import expect

from addresses import BLOCKS
from attnlab.analysis.interventions import with_temperature
from attnlab.topics.scaling.compute import saturation_by_width
from driving import serious_findings


def test_figure_1_opens_blocks_and_carries_its_sentence_to_other_pages(lab):
    page = lab.open("figure_1")
    lab.type("Sentence", "A <b>dog</b> runs.")
    expect(page.locator(".st-key-architecture")).to_contain_text("A <b>dog</b> runs.")
    panel, boxes = page.locator(".st-key-block_panel"), page.locator(".st-key-architecture .bars .point")
    for block, fact in [
        ("encoder-feed-forward", "197,312 parameters"),
        ("encoder-self-attention", "148,224 parameters"),
    ]:
        page.mouse.click(*lab.point_at(boxes.nth(list(BLOCKS).index(block))))
        expect(panel).to_contain_text(fact)
        lab.settle()
    lab.click("See every head", "link")
    expect(page.get_by_role("radio", name="Encoder")).to_be_checked()
    expect(page.get_by_label("Sentence", exact=True)).to_have_value("A <b>dog</b> runs.")


def test_d_k_repaints_during_a_drag_and_reaches_python_on_release(lab):
    page = lab.open("scaling", d_k=1, slide="all")
    chart, slider = page.locator(".st-key-saturation"), page.get_by_role("slider")
    expect(chart).not_to_contain_text("predicted 32.0")
    lab.point_at(slider, across=0.01)
    page.mouse.down()
    lab.point_at(slider, across=1)
    expect(chart).to_contain_text("predicted 32.0")
    expect(page.locator(".answer")).to_contain_text("At d_k = 1 ")
    page.mouse.up()
    expect(page.locator(".answer")).to_contain_text(
        f"{saturation_by_width()[1024][1].largest_weight:.0%} when they are not"
    )
    slider.press("ArrowLeft")
    expect(page.locator(".answer")).to_contain_text("At d_k = 768")
    assert lab.query()["d_k"] == "768"


def test_a_typed_and_a_dragged_temperature_change_the_translation(lab, en_de):
    page, text = lab.open("scaling", level="model", text="The girl reads a book."), "The girl reads a book."
    lab.type("Divide q·k by any temperature", "77.5")
    changed = with_temperature(en_de, 77.5).translate([text])[0]
    assert changed != en_de.translate([text])[0]
    expect(page.locator(".sentences").last).to_contain_text(changed)
    page.get_by_role("slider").press("End")
    expect(page.get_by_label("Divide q·k by any temperature")).to_have_value("100")
    expect(page.get_by_text("not the same as training without it")).to_be_visible()


@pytest.mark.parametrize(("path", "tabs"), [("positions", 4), ("masks", 4), ("residuals", 5), ("schedule", 4)])
def test_every_tab_draws_its_answer_and_a_picture(lab, path, tabs):
    page = lab.open(path)
    expect(page.get_by_role("tab")).to_have_count(tabs)
    for tab in page.get_by_role("tab").all():
        tab.click()
        lab.settle()
        expect(page.locator(".answer:visible")).to_have_count(1)
        expect(page.locator(".lab-plot:visible .xtick text, .forcing td").first).to_be_visible()


def test_a_race_opens_recorded_and_runs_live_across_a_reload(lab):
    page = lab.open("residuals", level="race")
    header = page.locator(".st-key-race_header")
    expect(header).to_contain_text("Recorded seeds 1, 2, 3, 4, 5")
    lab.click("1", "radio")
    lab.click("Run it live")
    expect(header).to_contain_text("The verdict comes at the last step")
    lab.open("residuals", **lab.query())
    expect(header).to_contain_text("New inputs reversed exactly", timeout=120_000)
    expect(page.get_by_test_id("stCode").first).to_contain_text("--set model.layers=1")
    lab.click("Back to the record")
    expect(header).to_contain_text("Recorded")


@pytest.mark.parametrize(
    ("scheme", "page"), [("light", "heads"), ("light", "train"), ("dark", "lessons"), ("dark", "")]
)
def test_axe_finds_nothing_serious(lab, scheme, page):
    lab.page.emulate_media(color_scheme=scheme)
    assert serious_findings(lab.open(page)) == {}
