import re
import shutil

from playwright.sync_api import expect

from attnlab.analysis.progress import Progress
from attnlab.saved.run import Run
from driving import Lab, start_app, stop_app
from support import wait_for, workers


def header(page):
    return page.locator(".st-key-run_header")


def picture(page):
    return page.locator(".st-key-forming .hm image").get_attribute("href")


def test_it_opens_on_a_recorded_run_whose_steps_repaint_while_dragged(lab):
    page = lab.open("train")
    expect(header(page)).to_contain_text("Recorded")
    expect(page.locator(".st-key-start_row")).to_contain_text("169,024 parameters · about")
    expect(page.get_by_test_id("stCode").first).to_contain_text("attnlab train reverse")
    finished, slider = picture(page), page.get_by_role("slider", name="Training step")
    lab.point_at(slider, across=0.98)
    page.mouse.down()
    lab.point_at(slider, across=0)
    wait_for(lambda: picture(page) != finished, seconds=10)
    assert "step" not in lab.query()
    page.mouse.up()
    expect(header(page)).to_contain_text("At step 1,")
    expect(page.locator(".samples mark").first).to_be_visible()
    assert lab.query()["step"] == "1"
    lab.click("Open on Heads")
    expect(page.locator("h1")).to_have_text("What does each head look at?")
    lab.type("Sentence", "1 2 3 4 5 6")
    expect(page.locator(".sentences")).to_contain_text("6 5 4 3 2 1")
    expect(page.locator(".sentences")).to_contain_text("5 to 8 digits")
    page.go_back()
    expect(header(page)).to_contain_text("At step 1,")


def test_start_type_reload_stop_and_continue(lab, runs):
    page = lab.open("train", **{"train.steps": 50_000})
    lab.click("Start")
    expect(page.locator(".samples")).to_be_visible(timeout=60_000)
    expect(header(page)).to_contain_text("left")
    (run,) = runs()

    chart = page.locator(".st-key-curves .lab-plot").element_handle()
    page.get_by_text("Settings for a new run").click()
    page.get_by_label("Seed", exact=True).fill("")
    before = header(page).inner_text()
    page.keyboard.type("12345", delay=500)
    expect(header(page)).not_to_have_text(before, use_inner_text=True)
    expect(page.get_by_label("Seed", exact=True)).to_have_value("12345")
    expect(page.get_by_label("Seed", exact=True)).to_be_focused()
    assert chart.evaluate("element => element.isConnected")  # updated in place, so it never blinked

    lab.open("train")
    expect(header(page)).to_contain_text("Running")
    lab.click("Stop")
    expect(header(page)).to_contain_text("Stopped")
    stopped_at = Progress.of(run).step
    lab.click("Continue")
    wait_for(lambda: Progress.of(run).step > stopped_at + 10)
    expect(header(page)).to_contain_text("Running")


def test_a_run_outlives_the_app_and_a_killed_one_shows_as_interrupted(browser, server):
    context, first = browser.new_context(), start_app(server.home)
    try:
        lab = Lab(context, first.url)
        lab.open("train", **{"train.steps": 50_000})
        lab.click("Start")
        expect(header(lab.page)).to_contain_text("Running")
        lab.page.close()
        stop_app(first)
        lab = Lab(context, server.url)
        expect(header(lab.open("train"))).to_contain_text("Running")
        workers(server.home)[0].kill()
        expect(header(lab.page)).to_contain_text("Interrupted")
    finally:
        context.close()
        stop_app(first)


def test_a_finished_run_trains_for_longer_and_its_command_follows(lab):
    page = lab.open("train", **{"train.steps": 20})
    page.get_by_text("Settings for a new run").click()
    page.get_by_role("textbox", name="Heads", exact=True).fill("4")  # with no Enter before Start
    lab.click("Start")
    page.get_by_role("button", name="Train longer").first.click(timeout=60_000)
    expect(header(page)).to_contain_text("At step 40,", timeout=60_000)
    command = "--set model.heads=4 --set train.steps=40 --set 'train.earlier_ends=[20]'"
    expect(page.get_by_test_id("stCode").first).to_contain_text(command)


def test_impossible_settings_are_named_and_cannot_start(lab):
    for settings, message in [({"model.heads": 5}, "not divisible"), ({"model.d_model": 10**6}, "GB is free")]:
        page = lab.open("train", **settings)
        expect(page.get_by_test_id("stAlert")).to_contain_text(message)
        expect(page.get_by_role("button", name=re.compile("Start$"))).to_be_disabled()


def test_the_runs_page_compares_renames_downloads_and_deletes(lab, server, finished_run, runs):
    page = lab.open("runs")
    expect(page.get_by_test_id("stAlert")).to_contain_text("no runs yet")
    first = Run(shutil.copytree(finished_run, server.home / "runs/first"))
    other = first.config.changed({"train.seed": 7, "train.warmup": first.config.train.warmup + 1})
    Run.create(server.home / "runs/second", other, "reverse").set_status("stopped")
    differences = ["train.warmup", str(other.train.warmup), str(first.config.train.warmup), "train.seed", "7", "1"]
    expect(page.locator(".differences td")).to_have_text(differences)  # found without a reload

    lab.open("heads", model=first.folder)
    lab.visit("Training", "Runs")
    row, name = page.locator(".st-key-row-first"), "<b>$a$</b> **b** :red[c]"
    row.get_by_role("button", name="More").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Metrics as CSV").click()
    assert download.value.path().read_text(encoding="utf-8").startswith("step,seconds,loss,learning_rate")
    lab.type("Name", " ")
    expect(page.get_by_test_id("stToast")).to_contain_text("1 to 80 characters")
    lab.type("Name", name)
    expect(row).to_contain_text(name)
    expect(page.locator(".differences th").last).to_contain_text(name)

    lab.click("Delete…")
    expect(row.get_by_test_id("stAlert")).to_contain_text("cannot be undone")
    assert len(runs()) == 2
    lab.click("Delete for good")
    expect(row).to_have_count(0)
    assert not first.folder.exists()
    page.locator(".st-key-row-second").get_by_role("button", name="Open").first.click()
    expect(header(page)).to_contain_text("second")
    page.get_by_text("Settings for a new run").click()
    expect(page.get_by_label("Seed", exact=True)).to_have_value("7")
    lab.visit("The parts", "Heads")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("en-de")  # no longer the deleted run
