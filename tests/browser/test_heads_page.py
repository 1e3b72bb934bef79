import csv
import shutil

import psutil
import pytest
from playwright.sync_api import expect

import attnlab
from attnlab.analysis.maps import AttentionMaps

HOSTILE = "</script><b>x $a$ **b** :red[c] <s> <br> &lt;"


def key_labels(page):
    return page.locator(".st-key-large_head .xtick text")


def large_title(page):
    return page.locator(".st-key-large_head .gtitle")


def test_the_app_listens_on_loopback_only(server):
    listening = [each for each in psutil.Process(server.process.pid).net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}


def test_it_opens_on_a_picture_and_translates_what_is_typed(lab, en_de):
    page = lab.open("heads")
    expect(page.locator(".st-key-grid .point")).to_have_count(4 * 6)
    expect(page.locator(".sentences")).to_contain_text("Reference")
    lab.type("Sentence", "the cat saw the dog")
    expect(key_labels(page)).to_have_text(["the", "cat", "saw", "the", "dog", "</s>"])
    expect(page.locator(".sentences")).to_contain_text(en_de.translate(["the cat saw the dog"])[0])
    lab.click("Examples")
    lab.click("The dog bites the man.")
    expect(page.get_by_label("Sentence", exact=True)).to_have_value("The dog bites the man.")


def test_numbers_are_labels_and_not_coordinates(lab):
    page = lab.open("heads", text="7 3 9 2017", words="true")
    expect(key_labels(page)).to_have_text(["7", "3", "9", "2017", "</s>"])
    places = key_labels(page).evaluate_all("all => all.map(each => each.getCTM().e)")
    assert places[1] - places[0] == pytest.approx(places[3] - places[2], abs=1)


def test_a_click_opens_a_head_hover_gives_its_weight_and_the_link_reopens_it(lab, en_de):
    page = lab.open("heads", text="A dog runs.", attention="encoder")
    for tile, title in (
        (8, "Encoder, layer 1, head 2"),
        (4, "Encoder, layer 0, mean of its heads"),
        (8, "Encoder, layer 1, head 2"),
    ):
        page.mouse.click(*lab.point_at(page.locator(".st-key-grid .point").nth(tile)))
        expect(large_title(page)).to_have_text(title)
        lab.settle()
    lab.point_at(page.locator(".st-key-large_head .nsewdrag"), across=0.3, down=0.1)
    weight = en_de.trace("A dog runs.").attention("encoder")[1, 2, 0, 1]
    expect(page.locator(".st-key-large_head .hovertext")).to_have_text(f"query: Akey: dogweight: {weight:.4f}")
    lab.open("heads", **lab.query())
    expect(large_title(page)).to_have_text("Encoder, layer 1, head 2")
    expect(page.get_by_role("radio", name="Encoder")).to_be_checked()


def test_the_sorted_grid_starts_with_the_strongest_head(lab, en_de):
    page = lab.open("heads", text="A dog runs.", attention="encoder")
    lab.choose("Sort the grid by", "Itself")
    itself = en_de.trace("A dog runs.").attention("encoder").diagonal(axis1=2, axis2=3).mean(-1)
    layer, head = divmod(itself.argmax(), 4)
    expect(page.locator(".st-key-grid .annotation").first).to_have_text(f"L{layer} H{head} {itself.max():.2f}")
    page.mouse.click(*lab.point_at(page.locator(".st-key-grid .point").first))
    expect(large_title(page)).to_have_text(f"Encoder, layer {layer}, head {head}")


def test_an_own_target_is_traced_and_its_changes_are_marked(lab):
    page = lab.open("heads", text="The house is small.", attention="decoder", target="Das Auto ist klein.")
    expect(key_labels(page)).to_have_text(["<s>", "Das", "Auto", "ist", "klein", "."])
    expect(page.locator("mark")).to_have_text(["Auto", "Haus"])
    lab.click("Inside a head", "tab")
    lab.choose("Token", "2: Auto → ist")
    expect(page.locator(".inside td", has_text="−∞")).to_have_count(3)
    assert sum(map(float, page.locator(".inside").first.locator("td.weight").all_inner_texts())) == pytest.approx(
        1, abs=0.003
    )


def test_markup_stays_text_in_every_view_and_bertviz_draws_offline(lab, en_de):
    keys = AttentionMaps.of(en_de.trace(HOSTILE), "cross").keys
    page = lab.open("heads", text=HOSTILE, target=HOSTILE)
    expect(page.locator(".sentences")).to_contain_text(HOSTILE)
    expect(page.get_by_test_id("stAlert")).to_contain_text("never saw")
    expect(key_labels(page).first).to_be_visible()
    assert key_labels(page).all_text_contents() in (list(keys[::2]), list(keys[1::2]))  # so many are thinned
    lab.click("Inside a head", "tab")
    assert set(page.locator(".inside").first.locator("td:first-child").all_inner_texts()) <= set(keys)
    lab.click("BertViz", "tab")
    expect(page.frame_locator("iframe").locator("#right text")).to_have_text(keys)
    lab.click("Model view", "radio")
    expect(page.frame_locator("iframe").get_by_text("Heads")).to_be_visible()


def test_a_long_text_shows_one_layer_in_bertviz(lab):
    page = lab.open("heads", text="A dog runs. " * 11, attention="encoder", view="bertviz", layer=2)
    expect(page.frame_locator("iframe").locator("#layer option")).to_have_text(["2"])


def test_mistakes_get_plain_messages_and_the_page_recovers(lab, finished_run, tmp_path):
    page = lab.open("heads", layer="99", head="x", attention="nonsense", view="?")
    expect(large_title(page)).to_be_visible()
    alert = page.get_by_test_id("stAlert")
    lab.type("Sentence", " ")
    expect(alert).to_contain_text("The text is empty")
    lab.type("Sentence", "dog " * 513)
    expect(alert).to_contain_text("513 tokens, and the limit is 512")
    folder = shutil.copytree(finished_run / "model", tmp_path / "**a** $b$ :red[c] :smile: -> www.d.org")
    (folder / "model.safetensors").write_bytes(b"cut")
    lab.open("heads", model=folder)
    expect(alert).to_contain_text("is missing or damaged")
    assert str(folder / "model.safetensors") in alert.inner_text().replace("\u2060", "")
    lab.choose("Model", "en-de")
    expect(large_title(page)).to_be_visible()


def test_every_download_holds_the_view_and_the_html_opens_offline(lab, en_de, tmp_path):
    page = lab.open("heads", text="A <b>dog</b>.", layer=1, head=2)
    trace = en_de.trace("A <b>dog</b>.")
    lab.click("Download")
    starts = {"SVG": b"<?xml", "PDF": b"%PDF", "PNG": b"\x89PNG", "NPZ": b"PK", "CSV": b"\xef", "HTML": b"<!doctype"}
    for name, start in starts.items():
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        download.value.save_as(tmp_path / f"a.{name.lower()}")
        assert (tmp_path / f"a.{name.lower()}").read_bytes().startswith(start)
    assert attnlab.load_trace(tmp_path / "a.npz").target == trace.target
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        weights = [float(row["weight"]) for row in csv.DictReader(file)]
    assert weights == pytest.approx(trace.attention("cross")[1, 2].ravel().tolist(), abs=1e-4)
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator("h1")).to_have_text("A <b>dog</b>.")
    expect(page.frame_locator("iframe").locator("#right text")).to_have_count(len(trace.source_tokens))


def test_chinese_labels_are_whole_in_bertviz_and_the_model_brings_its_own_example(lab):
    page = lab.open("heads", model="en-zh", view="bertviz")
    expect(page.locator(".sentences")).to_contain_text("昨天yesterday")
    labels = page.frame_locator("iframe").locator("#left text")
    expect(labels.first).to_contain_text("我")
    assert min(labels.evaluate_all("texts => texts.map(text => text.getBBox().x)")) >= 0


def test_a_discarded_target_stays_discarded(lab):
    page = lab.open("heads", text="A dog sleeps.")
    lab.click("Your own target")
    lab.type("The decoder reads this in place of the model's translation", "Ein Hund schläft.")
    page.get_by_text("Merge pieces into words").click()
    lab.settle()
    assert lab.query()["target"] == "Ein Hund schläft."
    lab.type("Sentence", "A cat jumps.")
    page.get_by_text("Merge pieces into words").click()
    expect(lab.settle().locator(".sentences")).not_to_contain_text("Hund")
    assert "target" not in lab.query()
