"""Sequence-level distillation (Kim and Rush 2016): a teacher's translations become a smaller model's corpus."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from attnlab import counts
from attnlab.data.pair_faults import fault_names, fault_of
from attnlab.data.text import clean, read_lines
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.storage import cannot_write, damaged, read_versioned, write_json
from attnlab.subjects.abilities import Ability, reason_for_lacking
from attnlab.subjects.searcher import Searcher
from attnlab.subjects.subject import Subject, beam_width

FORMAT, VERSION = "attnlab-distillation", 1
SENTENCES_AT_ONCE = 256  # a stop loses at most these
HEADER = b"source\ttarget\n"


@dataclass(frozen=True)
class Settings:
    teacher: str
    prefix: str
    beam: int
    keep_all: bool


class Distillation:
    """The output grows by whole chunks. A record beside it says how many sentences and bytes are done."""

    def __init__(self, source: Path, output: Path, settings: Settings, encoding: str = "utf-8-sig") -> None:
        if output.suffix.lower() != ".tsv":
            raise LabError(_("The pairs are written with a tab between them, so --output must end in .tsv."))
        beam_width(settings.beam)
        self._source, self._output, self._settings, self._encoding = source, output, settings, encoding
        self._record = output.with_name(f"{output.name}.json")
        self.total, digest = 0, hashlib.sha256()
        for sentence in self._sentences():
            self.total += 1
            digest.update(f"{sentence}\n".encode())
        if not self.total:
            raise LabError(_("{path} has no sentences.").format(path=source))
        self._job = {**asdict(settings), "input_sha256": digest.hexdigest()}
        self.done, self._written, self._dropped = 0, hashlib.sha256(), Counter[str]()
        self._size = 0
        if output.exists():
            self._resume()

    def run(self, teacher: Subject, show: Callable[[int], None]) -> None:
        if not isinstance(teacher, Searcher) or Ability.TRANSLATE not in teacher.abilities:
            raise LabError(reason_for_lacking(Ability.TRANSLATE).format(name=teacher.name))
        sentences = islice(self._sentences(), self.done, None)
        lock = self._output.with_name(f".{self._output.name}.lock")
        try:
            with FileLock(lock, timeout=0):
                self._save_record()
                while chunk := list(islice(sentences, SENTENCES_AT_ONCE)):
                    self._append(chunk, self._translated(teacher, chunk))
                    show(self.done)
            lock.unlink(missing_ok=True)
        except Timeout:
            raise LabError(_("Another process is writing {path}.").format(path=self._output)) from None
        except OSError as error:
            raise cannot_write(self._output, error) from error

    def summary(self) -> list[str]:
        kept, names = self.done - self._dropped.total(), fault_names()
        dropped = _("Dropped {count:,}: {reason}.")
        return [
            _("Kept {kept} from {total}.").format(kept=counts.pairs(kept), total=counts.sentences(self.done)),
            *(dropped.format(count=count, reason=names[fault]) for fault, count in self._dropped.most_common()),
        ]

    def _sentences(self) -> Iterator[str]:
        """Each once. Pairs that were given by mistake would be translated as one sentence, so a tab is refused."""
        seen = set()
        for number, line in enumerate(read_lines(self._source, self._encoding), 1):
            if "\t" in line.strip():
                message = _("Line {number:,} of {path} has a tab. Give one sentence a line, with no other columns.")
                raise LabError(message.format(number=number, path=self._source))
            if (sentence := clean(line)) and hash(sentence) not in seen:
                seen.add(hash(sentence))
                yield sentence

    def _translated(self, teacher: Searcher, sentences: Sequence[str]) -> dict[str, str]:
        """Of those that the teacher can read."""
        readable = (each for each in sentences if self._settings.keep_all or not teacher.unseen(each))
        examples = {each: teacher.example(f"{self._settings.prefix} {each}".strip(), "a") for each in readable}
        sources = sorted(((each, ids[0]) for each, ids in examples.items() if ids), key=lambda both: len(both[1]))
        outputs = teacher.search([ids for _sentence, ids in sources], self._settings.beam)
        return {each: clean(teacher.decode(ids)) for (each, _ids), ids in zip(sources, outputs, strict=True)}

    def _append(self, sentences: Sequence[str], translations: dict[str, str]) -> None:
        rows, dropped = [] if self._size else [HEADER], Counter[str]()
        for sentence in sentences:
            fault = fault_of(sentence, translations[sentence]) if sentence in translations else "unreadable"
            if fault in ("unreadable", "empty") or (fault and not self._settings.keep_all):
                dropped[fault] += 1
            else:
                rows.append(f"{sentence}\t{translations[sentence]}\n".encode())
        with self._output.open("ab") as file:
            file.truncate(self._size)  # a chunk that was written, but not recorded
            file.write(content := b"".join(rows))
            file.flush()
            os.fsync(file.fileno())
        self._written.update(content)
        self._size += len(content)
        self._dropped += dropped
        self.done += len(sentences)
        self._save_record()

    def _save_record(self) -> None:
        progress = {"done": self.done, "dropped": self._dropped, "bytes": self._size}
        content = {"format": FORMAT, "version": VERSION, "job": self._job, **progress}
        write_json(self._record, {**content, "sha256": self._written.hexdigest()})

    def _resume(self) -> None:
        taken = _("{path} exists, and was not made from these sentences with these options. Choose another --output.")
        if not (self._record.is_file() and self._output.is_file()):
            raise LabError(taken.format(path=self._output))
        record = read_versioned(self._record, FORMAT, VERSION)
        try:
            job, self.done, self._size = record["job"], int(record["done"]), int(record["bytes"])
            self._dropped = (
                Counter({fault: int(record["dropped"].get(fault, 0)) for fault in fault_names()}) + Counter()
            )
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise damaged(self._record, error) from error
        if job != self._job:
            raise LabError(taken.format(path=self._output))
        with self._output.open("rb") as file:
            while block := file.read(min(2**20, self._size - file.tell())):
                self._written.update(block)
        if self.done < self.total and self._written.hexdigest() != record.get("sha256"):
            message = _("{path} was edited after it was stopped, so it cannot be continued. Choose another --output.")
            raise LabError(message.format(path=self._output))
