"""In a crowd, each visitor gets what they would get alone."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

import crowd
from attnlab.classroom.gathering import GatheringTranslator
from attnlab.subjects.own_translator import OwnTranslator
from attnlab.subjects.quick_loading import in_numpy
from driving import start_app, stop_app

TEXTS = [*crowd.SENTENCES[::23], "Hi.", "The old woman who lives next door bought two small dogs yesterday."]


@pytest.fixture(scope="module")
def alone(en_de):
    return {text: en_de.translate([text])[0] for text in TEXTS}


def test_one_search_serves_all_who_wait(alone, monkeypatch):
    model, batches, search = GatheringTranslator(in_numpy("en-de")), [], OwnTranslator.search
    monkeypatch.setattr(OwnTranslator, "search", lambda self, *given: batches.append(given[0]) or search(self, *given))
    for text in [*TEXTS, "", "word " * 500]:
        model.expect(text)
    assert {text: model.trace(text).target for text in TEXTS} == alone
    assert list(map(len, batches)) == [len(TEXTS)]


def test_threads_that_take_no_turns_still_get_their_own(alone):
    model = GatheringTranslator(in_numpy("en-de"))
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda text: model.expect(text) or model.output(text), TEXTS * 2))
    assert found == [alone[text] for text in TEXTS * 2]


def test_a_changed_model_neither_reads_nor_writes_the_shared_outputs(alone):
    model, text = GatheringTranslator(in_numpy("en-de")), TEXTS[0]
    deaf = model.ablated([each for each in model.all_heads() if each[0] == "cross"])
    for _before_and_after in range(2):
        assert alone[text] != deaf.output(text)
        assert model.output(text) == alone[text]


@pytest.mark.slow
def test_a_crowd_that_meets_a_cold_server_gets_no_error_and_no_one_elses_answer(en_de, tmp_path):
    texts = crowd.SENTENCES[:37]  # all different, so that no one waits for another's result
    alone = {text: en_de.translate([text])[0] for text in texts}

    async def lesson(port):
        visitors = [crowd.Visitor(port) for _ in range(30)]
        for start in (0, 7, 7):  # the last is the same again, which a browser takes from its cache
            asked = (each.ask(text, alone[text]) for each, text in zip(visitors, texts[start:], strict=False))
            assert [each.fault for each in await asyncio.gather(*asked) if each.fault] == []

    server = start_app(tmp_path, options=["--classroom", "--server.address", "127.0.0.1"])
    try:
        with ThreadPoolExecutor(1) as apart:  # Playwright may have this thread's event loop
            apart.submit(asyncio.run, lesson(server.port)).result()
    finally:
        stop_app(server)
