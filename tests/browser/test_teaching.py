"""Lessons, presentation mode and Chinese, as a lecturer drives them."""

import re

import pytest
from playwright.sync_api import expect

from attnlab.course import lessons
from attnlab.course.lessons.reading import read_lesson
from support import FIXTURES


def press(lab, key, text):
    lab.page.keyboard.press(key)
    expect(lab.page.locator(".st-key-step")).to_contain_text(text)
    lab.settle()


@pytest.mark.parametrize(("name", "language"), [("attention", "en"), ("training", "zh")])
def test_a_clicker_walks_every_step(lab, name, language):
    lesson = read_lesson(lessons.FOLDER / language / f"{name}.md")
    page = lab.open("lessons", lang=language, present="true")
    page.locator(f".st-key-start-{name} button").click()
    for number, step in enumerate(lesson.steps):
        press(lab, "PageDown" if number else "Shift", step.question or step.title)
        if not step.page:
            expect(page.locator(".st-key-slide")).to_contain_text(step.title)
            expect(page.locator(".katex")).to_have_count(sum(each.kind == "formula" for each in step.items))
            continue
        answer = page.locator(".answer, .lab-play .caption").first
        expect(answer).to_have_css("visibility", "hidden" if step.veiled else "visible")
        press(lab, "PageDown", step.explanation)
        expect(answer).to_have_css("visibility", "visible")
        figures = page.locator(".lab-plot, .lab-play").locator("visible=true")
        expect(figures.or_(page.locator(".lab-table").locator("visible=true")).first).to_be_visible()
        assert figures.count() <= 1  # a step without a chart may set tables side by side
        expect(page.locator("[data-testid=stToast], [data-testid=stAlertContentError]")).to_have_count(0)
        page.wait_for_function(
            "[...document.querySelectorAll('.lab-plot')].every(each => each._fullLayout?.width > 1150)"
        )
        assert f"/{step.page.replace('play', '')}?" in page.url
    press(lab, "PageUp", lesson.steps[-1].question)
    press(lab, "ArrowRight", lesson.steps[-1].explanation)
    page.keyboard.press("PageDown")
    expect(page.locator(".exercises li")).to_have_text(lesson.exercises)


def test_a_veil_hides_the_data_and_leaves_the_givens(lab):
    page = lab.open("heads", lesson="attention", beat=12, attention="cross", figure=1, present="true")
    expect(page.locator(".heatmaplayer image")).to_be_hidden()
    expect(page.locator(".xtick").get_by_text("girl")).to_be_visible()
    page = lab.open("by_hand", lesson="attention", beat=4, cell="scores-2-0", hidden="result", present="true")
    expect(page.get_by_label("W_Q, row 1, column 1")).to_be_visible()
    expect(page.locator(".lab-plot")).not_to_contain_text("0.71")
    press(lab, "PageDown", "number by number")
    expect(page.locator(".lab-plot")).to_contain_text("0.71")


def test_a_term_explains_itself_under_the_pointer(lab):
    page = lab.open("lessons", lesson="layer")
    box = page.wait_for_function(
        "[...CSS.highlights.get('lab-term') ?? []].find(each => `${each}` === "
        "'embedding')?.getBoundingClientRect().toJSON()"
    ).json_value()
    page.mouse.move(box["x"] + 9, box["y"] + 9)
    expect(page.get_by_role("tooltip")).to_contain_text("row of a learned matrix")
    page.keyboard.press("Escape")
    expect(page.get_by_role("tooltip")).to_have_count(0)


def test_a_lesson_is_written_by_clicking_and_a_view_is_shared(lab):
    page = lab.open("scaling", slide="rows", d_k=4, attention="cross")
    lab.click("Share")
    expect(page.get_by_role("dialog").locator("code")).to_have_text(f"{lab.url}/scaling?slide=rows&d_k=4")
    expect(page.get_by_alt_text("QR code")).to_be_visible()
    page.keyboard.press("Escape")
    lab.click("Add this view to a lesson")
    for label, text in {"Question": "Sharper?", "Choices": "Yes\nNo", "Reveal": "# So."}.items():
        page.get_by_role("textbox", name=label).fill(text)
    lab.click("Add the step")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("with a star")
    page.get_by_role("textbox", name="Choices").fill("*Yes\nNo")
    lab.click("Add the step")
    lab.click("Edit the lesson", "link")
    lab.click("Add a slide")
    page.get_by_label("Title of the step").fill("Welcome")
    lab.click("Save")
    page.locator(".st-key-up-1 button").first.click()
    expect(page.get_by_text("1. Welcome")).to_be_visible()
    with lab.settle().expect_download() as saved:
        lab.click("Download the text file")
    first, second = read_lesson(saved.value.path()).steps
    assert (first.title, first.page) == ("Welcome", "")
    assert (second.settings, second.right, second.explanation) == ({"slide": "rows", "d_k": "4"}, (0,), "# So.")
    lab.click("Undo")
    expect(page.get_by_text("2. Welcome")).to_be_visible()


def test_a_lecturers_own_lesson_stays_text_and_its_mistakes_have_lines(lab):
    text = (FIXTURES / "v1/lesson.md").read_text(encoding="utf-8").replace("What happens", "<b>**x**</b>")
    page = lab.open("lessons")
    page.get_by_text("Load a lesson of your own").click()
    late = text.replace("scaling?d_k=4", "heads?layer=9").replace("d_k=512", "head=1")  # only the model can refuse that
    for content, said in (
        (text.replace("scaling?", "nowhere?"), "line 5.*no page"),
        (text.replace("d_k=4", "d_k=5"), "line 5.*Did you mean"),
        (late, "is loaded"),
    ):
        page.locator("input[type=file]").set_input_files(
            {"name": "a.md", "mimeType": "text/plain", "buffer": content.encode()}
        )
        expect(page.get_by_text(re.compile(said)).first).to_be_visible()
    lab.settle()
    page.locator("[class*=st-key-row-lesson]", has_text="Word order").get_by_role("button", name="Start").first.click()
    expect(page.locator(".lesson p")).to_contain_text("<b>**x**</b>")
    expect(page.get_by_test_id("stToast")).to_contain_text(re.compile("line 5.*cannot be '9'"))


def test_quick_presses_all_count_and_the_browsers_back_goes_to_the_step_before(lab):
    steps, page = read_lesson(lessons.FOLDER / "en/order.md").steps, lab.open("lessons")
    page.locator(".st-key-start-order button").click()
    expect(page.locator(".lesson p")).to_contain_text(steps[0].question)
    for _press in range(6):
        page.keyboard.press("PageDown")
    expect(page.locator(".lesson p")).to_contain_text(steps[3].explanation)
    lab.settle()
    press(lab, "PageDown", steps[4].question)
    page.wait_for_timeout(300)
    page.go_back()
    expect(page.locator(".lesson p")).to_contain_text(steps[3].explanation)
    assert f"/{steps[3].page}?" in lab.settle().url
    assert lab.query().items() >= steps[3].settings.items()


def test_presenting_fills_the_screen_with_one_figure_and_its_link_reopens_it(lab):
    page = lab.open("heads")
    lab.click("Present")
    page.keyboard.press("PageDown")
    expect(page.locator(".st-key-large_head .heatmaplayer")).to_be_attached()
    expect(page.locator(".lab-plot")).to_have_count(1)
    lab.open("heads", **lab.query())
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    box = page.locator(".st-key-large_head .lab-plot").bounding_box()
    assert box["width"] > 1150
    assert 680 < box["y"] + box["height"] <= 720
    page.keyboard.press("Escape")
    expect(page.locator(".lab-plot")).to_have_count(2)


def test_the_language_is_each_visitors_own(lab, browser):
    page, other = lab.open("heads", lang="zh"), type(lab)(browser.new_context(), lab.url)
    expect(page.locator(".sentences")).to_contain_text("我")
    expect(page.locator(".st-key-large_head")).to_contain_text("键：源词元")
    expect(other.open("heads").locator("h1")).to_have_text("What does each head look at?")
    other.page.context.close()
    lab.visit("各个组件", "掩码")
    expect(page.locator("h1")).to_have_text("每个词元可以看到什么？")
    lab.choose("Language", "English")
    expect(page.locator(".sentences")).to_contain_text("Mädchen")


def test_alone_a_pick_reveals_and_says_whether_it_was_right(lab):
    page = lab.open("lessons")
    page.locator(".st-key-start-scaling button").click()
    lab.click("They even out")
    expect(page.locator(".choices")).to_contain_text(re.compile("cancels ✗.*nearly all ✓.*Not this time"))
    expect(page.locator(".answer")).to_contain_text("d_k = 512")
    lab.click("Next")
    lab.click("By 32")
    expect(page.locator(".choices")).to_contain_text("You were right")
    for _press in range(11):
        page.keyboard.press("PageDown")
    expect(page.locator(".score")).to_have_text("You got 1 of 7 right.")
    lab.settle()
    lab.click("Wider heads")
    expect(page.locator(".lesson p")).to_contain_text("With 512")
