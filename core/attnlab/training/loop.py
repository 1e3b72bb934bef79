"""The training loop: update, record, validate and checkpoint until the last step."""

import time
from collections.abc import Sequence

import torch

from attnlab.data.batching import Position
from attnlab.data.word_counts import WordCounts
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.saved.checkpoints import Checkpoint, Checkpoints, copy_into
from attnlab.saved.metrics import Row, append_row
from attnlab.saved.run import Run
from attnlab.saved.word_file import write_words
from attnlab.subjects.examples import read_examples, write_examples
from attnlab.subjects.finding import model_folder
from attnlab.subjects.loading import own_model
from attnlab.subjects.translator import Translator
from attnlab.training.distributed.follower import RunSetup
from attnlab.training.distributed.group import process_group
from attnlab.training.finishing import earlier_checkpoints, save_averaged
from attnlab.training.learner import Learner, Update
from attnlab.training.listeners import Listener
from attnlab.training.preparation import PreparedData
from attnlab.training.starting import open_start, starting_weights
from attnlab.training.text_validation import TextValidator
from attnlab.training.validation import Validator


class TrainingLoop:
    def __init__(self, run: Run, prepared: PreparedData, device: torch.device, listener: Listener) -> None:
        self._run = run
        self._checkpoints = Checkpoints(run.checkpoint_folder)
        self._material = prepared
        self._train = prepared.config.train
        self._listener = listener
        self._group = process_group()
        self._learner = Learner(prepared.config, device)
        self._fingerprint = prepared.fingerprint
        self.step = 0
        self._position: Position = (0, 0)
        self._earlier_seconds = 0.0
        for note in prepared.notes:
            self._note(note)
        if checkpoint := self._checkpoints.newest(self._note):
            self._restore(checkpoint)
        else:
            self._begin()
        model = own_model(run.folder.name, self._learner.model, prepared.tokenizer)
        self._validator = (
            Validator(model, prepared.validation, prepared.config, read_examples(run.start_folder))
            if isinstance(model, Translator)
            else TextValidator(model, prepared.validation, prepared.config)
        )
        self._group.broadcast(
            RunSetup(run.config, device.type, prepared.tokenizer.serialised, self._fingerprint, self._position)
        )
        self._learner.join_group()
        self._started = time.perf_counter()

    def run(self) -> str:
        """Train until the last step, a stop or a loss that is not finite, and return the state that the run ends in."""
        train = self._train
        rank_batches = self._learner.rank_batches(self._material.batches.starting_at(self._position))
        updates: list[Update] = []
        busy = processor = 0.0
        first_validation = 0 if train.start else 1  # a starting model is scored before it changes
        if self.step == first_validation == 0:
            self._validate()
        while self.step < train.steps:
            if self._run.stop_requested():
                if not _finite(updates):
                    return "diverged"
                if self.step:
                    self._checkpoint()
                return "stopped"
            before, processor_before = time.perf_counter(), time.process_time()
            self.step = self._group.broadcast(self.step + 1)
            rank_batch, self._position = next(rank_batches)
            updates.append(self._learner.update(rank_batch, self.step))
            # A GPU runs ahead unwatched until something is to be written.
            writing = self.step == 1 or any(
                map(self._due, (train.log_every, train.validate_every, train.checkpoint_every))
            )
            diverged = (writing or self._learner.device.type == "cpu") and not _finite(updates)
            busy += time.perf_counter() - before
            processor += time.process_time() - processor_before
            if diverged or self.step == 1 or self._due(self._train.log_every):
                self._record("train", {**_summary(updates, busy), "processor_seconds": round(processor, 3)})
                updates, busy, processor = [], 0.0, 0.0
            if diverged:
                return "diverged"
            if self.step == first_validation or self._due(self._train.validate_every):
                self._validate()
            if self._due(self._train.checkpoint_every):
                self._checkpoint()
        save_averaged(self._run, self._learner.model.state_dict(), self._note)
        return "finished"

    def _begin(self) -> None:
        """After the first checkpoint, the run needs its starting model no more."""
        words: WordCounts | None = self._material.words
        if self._train.start:
            start = open_start(self._train.start)
            copy_into(self._learner.model.state_dict(), starting_weights(start, self._material.tokenizer))
            write_examples(self._run.start_folder, read_examples(model_folder(self._train.start)))
            # Without the starting model's counts, words that it knows well would be called rare.
            words = start.words and start.words.joined(self._material.words)
        if words and self._material.config.model.task == "translate":
            write_words(self._run.folder, words)

    def _due(self, every: int) -> bool:
        return self.step % every == 0 or self.step == self._train.steps

    def _seconds(self) -> float:
        return self._earlier_seconds + time.perf_counter() - self._started

    def _record(self, kind: str, values: Row) -> None:
        row = {"kind": kind, "step": self.step, "seconds": round(self._seconds(), 3), **values}
        append_row(self._run.metrics_path, row)
        self._listener.row(row)

    def _validate(self) -> None:
        scores, snapshot = self._validator.measure()
        append_row(self._run.snapshots_path, {"kind": "snapshot", "step": self.step, **snapshot})
        self._record("validation", scores)

    def _note(self, message: str) -> None:
        self._listener.note(message)
        self._run.add_note(message)

    def _checkpoint(self) -> None:
        progress = {"position": self._position, "seconds": self._seconds(), "corpus": self._fingerprint}
        weights, optimizer = self._learner.model.state_dict(), self._learner.optimizers.tensors()
        self._checkpoints.save(Checkpoint(self.step, weights, optimizer, progress))
        # One spare at the least, in case the newest is damaged later.
        self._checkpoints.keep_only(
            {self.step, *earlier_checkpoints(self._train, self.step, max(1, self._train.average - 1))}
        )

    def _restore(self, checkpoint: Checkpoint) -> None:
        require_same_corpus(checkpoint, self._material)
        copy_into(self._learner.model.state_dict(), checkpoint.weights)
        copy_into(self._learner.optimizers.tensors(), checkpoint.optimizer)
        self.step = checkpoint.step
        self._position = tuple(checkpoint.progress["position"])
        self._earlier_seconds = checkpoint.progress["seconds"]


def require_same_corpus(checkpoint: Checkpoint, prepared: PreparedData) -> None:
    if checkpoint.progress["corpus"] != prepared.fingerprint:
        raise LabError(_("The training data has changed since this run began. Put it back, or start a new run."))


def _finite(updates: Sequence[Update]) -> bool:
    """The last update tells: a weight that is not finite stays so."""
    return not updates or bool((updates[-1].loss + updates[-1].gradient_norm).isfinite())


def _summary(updates: Sequence[Update], seconds: float) -> Row:
    tokens = sum(update.tokens for update in updates)
    measured = torch.stack(
        [torch.stack([each.loss * each.tokens, each.gradient_norm, each.query_key_gradient_norm]) for each in updates]
    )
    loss, norm, query_key_norm = measured.sum(dim=0).tolist()
    return {
        "loss": loss / tokens,
        "learning_rate": updates[-1].rate,
        "gradient_norm": norm / len(updates),
        "query_key_gradient_norm": query_key_norm / len(updates),
        "tokens_per_second": round(tokens / seconds, 1),
    }
