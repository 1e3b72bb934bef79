"""The lecturer's current step, and the class's votes. Both are in memory only, so a restart clears them."""

import threading
from collections import Counter, defaultdict
from dataclasses import dataclass, field

Question = tuple[str, int]  # a lesson's name, and a step's index


@dataclass
class _Poll:
    """Voters are stored apart from the counts, so that no vote can be traced to a student."""

    voters: set[str] = field(default_factory=set)
    counts: Counter[int] = field(default_factory=Counter)
    closed: bool = False


@dataclass(frozen=True)
class Showing:
    question: Question
    choices: int
    revealed: bool


class Room:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._polls: defaultdict[Question, _Poll] = defaultdict(_Poll)
        self.showing: Showing | None = None

    def show(self, showing: Showing | None) -> None:
        """Revealing the answer closes the poll, unless no one voted (as in a rehearsal)."""
        with self._lock:
            self.showing = showing
            if showing and showing.revealed and (poll := self._polls[showing.question]).voters:
                poll.closed = True

    def start_afresh(self, lesson: str) -> None:
        with self._lock:
            for question in [each for each in self._polls if each[0] == lesson]:
                del self._polls[question]

    def may_vote(self, question: Question, voter: str) -> bool:
        showing, poll = self.showing, self._polls.get(question, _Poll())
        asked = showing is not None and showing.question == question and not showing.revealed
        return asked and not poll.closed and voter not in poll.voters

    def vote(self, question: Question, voter: str, choice: int) -> bool:
        """Returns whether the vote counted. A vote can arrive after the lecturer has moved on."""
        with self._lock:
            if not (self.may_vote(question, voter) and self.showing and choice in range(self.showing.choices)):
                return False
            self._polls[question].voters.add(voter)
            self._polls[question].counts[choice] += 1
            return True

    def has_voted(self, question: Question, voter: str) -> bool:
        return voter in self._polls.get(question, _Poll()).voters

    def counts(self, question: Question, choices: int) -> list[int]:
        return [self._polls.get(question, _Poll()).counts[choice] for choice in range(choices)]


ROOM = Room()
