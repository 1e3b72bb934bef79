"""One of our decoder-only models that was trained on plain text, and continues it."""

from collections.abc import Sequence

from attnlab.config import BOS, MAX_TRANSLATE_TOKENS
from attnlab.data.text import LINE_END, WORD_START, clean, on_one_line
from attnlab.decoding.sampling import Sampling
from attnlab.i18n import _
from attnlab.subjects.own import OwnModel
from attnlab.subjects.subject import empty_text
from attnlab.trace import Trace

SHOWN_CHARACTERS, SHOWN_PIECES = 48, 12


class OwnWriter(OwnModel):
    def _on_one_line(self, text: str) -> str:
        """A model that was trained without line breaks reads a line break as a space."""
        return text if self.unseen(LINE_END) else on_one_line(text)

    def _continuation(self, text: str, tokens: int, sampling: Sampling) -> str:
        written = self.spelled(self.continued(self.encode(self._on_one_line(text), _("The text")), tokens, sampling))
        return (written.lstrip(" ") if text.endswith(" ") else written).replace(LINE_END, "\n")

    def prompted(self, text: str, prefix: str = "", max_tokens: int = MAX_TRANSLATE_TOKENS) -> Trace:
        """Restores the trailing space that cleaning drops. A character model needs it; word pieces include theirs."""
        trace = super().prompted(text, prefix, max_tokens)
        if self.writes_characters and text.endswith(" "):
            return self.extended(trace, self.word_ids("", True, 1), max_tokens + 1)
        return trace

    def spelled(self, ids: Sequence[int]) -> str:
        return "".join(map(self.token, ids)).replace(WORD_START, " ")

    def output(self, text: str) -> str:
        tokens = SHOWN_CHARACTERS if self.writes_characters else SHOWN_PIECES
        return on_one_line(self.generate(text, tokens, temperature=0)[len(text) :])

    def read(self, text: str, target: str | None, beam: int, max_tokens: int) -> Trace:
        whole = self._on_one_line(f"{text} {target}" if target else text)
        if not (ids := self.encode(whole, _("The text"), max_tokens)):
            raise empty_text()
        labels, note = self.tokenizer.labels(whole), self.unseen_note(whole)
        return Trace(
            model=self.name,
            source=clean(self._on_one_line(text)),
            target=clean(self._on_one_line(target or "")),
            source_tokens=[],
            target_tokens=[self.token(BOS), *labels],
            next_tokens=[*labels, ""],
            layers=self.config.layers,
            arrays={},
            notes=(note,) if note else (),
            target_ids=(BOS, *ids),
            next_ids=(*ids, -1),
        )
