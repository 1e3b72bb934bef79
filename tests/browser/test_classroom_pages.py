import re

from playwright.sync_api import expect

from driving import Lab, start_app, stop_app
from support import workers


def follows_and_votes_once(student, lecturer):
    phone, projector = student.open("vote"), lecturer.open("lessons")
    projector.locator(".st-key-start-scaling button").click()
    student.click("B · One key")
    expect(projector.locator(".choices")).to_contain_text("Votes: 1")
    expect(projector.locator(".bar")).to_have_count(0)
    expect(phone.get_by_text("Your vote is counted")).to_be_visible()
    expect(student.open("vote").get_by_text("Your vote is counted")).to_be_visible()
    lecturer.click("Reveal")
    for screen in (projector, phone):
        expect(screen.locator(".bar")).to_have_text(["0 (0%)", "1 (100%)", "0 (0%)"])
    lecturer.click("Next")
    expect(phone.get_by_role("button", name="By 32")).to_be_visible()


def test_students_keep_their_own_runs_and_vote_and_the_key_shows_all(browser, tmp_path):
    server = start_app(tmp_path, options=["--classroom", "--server.address", "127.0.0.1"])
    first, second = (Lab(browser.new_context(viewport={"width": 1280, "height": 720}), server.url) for _ in range(2))
    try:
        first.open("train", **{"train.steps": 5})
        first.click("Start")
        expect(first.page.get_by_text("Finished")).to_be_visible(timeout=90_000)
        run = first.query()["run"]
        expect(first.open("runs").locator("[class*=st-key-row]")).to_have_count(1)
        expect(second.open("train", run=run).get_by_text("Recorded", exact=True)).to_be_visible()
        expect(
            second.open("heads", model=tmp_path / "runs" / run).get_by_text("choose one of the models")
        ).to_be_visible()
        expect(second.open("classroom").locator(".joining")).to_contain_text(server.url)
        second.type("The lecturer's key", "wrong")
        expect(second.page.get_by_text("That is not the key")).to_be_visible()
        key = re.search(r"(\w{4}-){3}\w{4}", (tmp_path / "printed.txt").read_text(encoding="utf-8"))[0]
        second.type("The lecturer's key", key)
        expect(second.page.get_by_text("You are the lecturer")).to_be_visible()
        expect(second.open("runs").locator("[class*=st-key-row]")).to_have_count(1)
        follows_and_votes_once(first, second)
    finally:
        for each in (first, second):
            each.page.context.close()
        for worker in workers(tmp_path):
            worker.kill()
        stop_app(server)
