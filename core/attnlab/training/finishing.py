"""A finished run's model folder, made from its checkpoints alone."""

from collections.abc import Callable, Mapping

from torch import Tensor

from attnlab.config import TrainConfig
from attnlab.errors import LabError
from attnlab.saved.checkpoints import Checkpoints
from attnlab.saved.model_files import read_tokenizer
from attnlab.saved.model_folder import read_model, save_model
from attnlab.saved.run import Run
from attnlab.saved.word_file import read_words, write_words
from attnlab.subjects.examples import read_examples, write_examples


def earlier_checkpoints(train: TrainConfig, step: int, count: int) -> range:
    """The last `count` scheduled steps before `step`, newest first."""
    every = train.checkpoint_every
    return range((step - 1) // every * every, 0, -every)[:count]


def save_averaged(run: Run, last: Mapping[str, Tensor], note: Callable[[str], None]) -> None:
    train, tokenizer = run.config.train, read_tokenizer(run.tokenizer_path)
    earlier = earlier_checkpoints(train, train.steps, train.average - 1)
    weights = Checkpoints(run.checkpoint_folder).average(last, earlier, note)
    write_examples(run.model_folder, read_examples(run.folder))
    if words := read_words(run.folder):
        write_words(run.model_folder, words)
    save_model(run.model_folder, run.config.changed({"model.vocab_size": len(tokenizer)}).model, weights, tokenizer)


def model_is_whole(run: Run) -> bool:
    try:
        for read in (read_model, read_examples, read_words):
            read(run.model_folder)
    except LabError:
        return False
    return True


def rebuild_model(run: Run, note: Callable[[str], None]) -> bool:
    """False if the last checkpoint is lost too, so that some steps must be trained again."""
    newest = Checkpoints(run.checkpoint_folder).newest(note)
    if not newest or newest.step != run.config.train.steps:
        return False
    save_averaged(run, newest.weights, note)
    return True
