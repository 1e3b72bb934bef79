import os

from playwright.sync_api import expect

from driving import Lab, start_app, stop_app
from support import environment

# PyTorch loads only when the test says so.
GATE = """import os, sys, time

def wait(event, arguments):
    while event == "import" and arguments[0] == "torch" and not os.path.exists("go"):
        time.sleep(0.05)

sys.addaudithook(wait)
"""


def test_a_sentence_is_live_before_pytorch_is_there_and_the_gradient_step_after(browser, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(GATE, encoding="utf-8")
    server = start_app(tmp_path, PYTHONPATH=os.pathsep.join([str(tmp_path), environment()["PYTHONPATH"]]))
    lab = Lab(browser.new_context(viewport={"width": 1280, "height": 720}), server.url)
    try:
        page = lab.open("play", text="Two cats sleep.", scene="better")
        expect(page.locator(".lab-play")).to_contain_text("This gradient step was recorded")
        expect(lab.open("heads", text="Two cats sleep.").locator(".sentences")).to_contain_text("Katzen")
        (tmp_path / "go").touch()
        lab.open("train")  # which waits for PyTorch
        page = lab.open("play", text="A dog runs.", scene="better")
        expect(page.locator(".lab-play")).to_contain_text("This is a real gradient step")
        assert not lab.errors
    finally:
        lab.page.context.close()
        stop_app(server)
