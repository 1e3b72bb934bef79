"""Visitors who speak Streamlit's own protocol, since that many browsers would take the cores from the server."""

import asyncio
import time
from dataclasses import dataclass
from itertools import product
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from attnlab.figures.sentences import words_html

WHO = "The boy", "The girl", "My brother", "A woman", "The teacher", "An old man"
WHAT = "reads a book", "drinks water", "opens the door", "plays the guitar", "buys some bread"
WHERE = (
    *("today", "at home", "in the park", "every day", "in the morning", "at night", "again", "in the city"),
    *("with a friend", "at school", "on Monday", "in the garden", "after lunch", "in winter", "before dinner"),
)
SENTENCES = [f"{who} {what} {where}." for where, who, what in product(WHERE, WHO, WHAT)]


@dataclass(frozen=True)
class Answer:
    seconds: float
    fault: str  # empty, if the page holds this visitor's own translation and no error


class Visitor:
    def __init__(self, port):
        self._address, self._socket, self._held = f"ws://127.0.0.1:{port}/_stcore/stream", None, {}

    async def ask(self, text, translation, after=0.0):
        """The whole Heads page. A browser keeps large messages, and is then sent only their hashes."""
        await asyncio.sleep(after)
        request, started, elements = BackMsg(), time.perf_counter(), []
        self._socket = self._socket or await connect(self._address, max_size=None, ping_interval=None, proxy=None)
        request.rerun_script.page_name, request.rerun_script.query_string = "heads", urlencode({"text": text})
        request.rerun_script.cached_message_hashes.extend(self._held)
        await self._socket.send(request.SerializeToString())
        while (reply := ForwardMsg.FromString(await self._socket.recv())).WhichOneof("type") != "script_finished":
            if reply.metadata.cacheable:
                self._held[reply.hash] = reply
            elements.append(self._held.get(reply.ref_hash, reply).delta.new_element)
        errors = [str(each) for each in elements if each.WhichOneof("type") in ("exception", "alert")]
        shown = [each.html.body for each in elements if 'class="sentences' in each.html.body]
        right = len(shown) == 1 and f">{words_html(translation)}<" in shown[0]
        fault = "" if right and not errors else f"{text} should give {translation}: {errors or shown}"
        return Answer(time.perf_counter() - started, fault)

    async def leave(self):
        await self._socket.close()
