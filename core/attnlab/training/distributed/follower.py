"""Every rank but the first: it takes its share of each step that the leader orders, and writes nothing."""

from dataclasses import dataclass

from attnlab.config import RunConfig
from attnlab.data.batching import Position
from attnlab.data.tokenizer import Tokenizer
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.resources import naming_exhaustion
from attnlab.training.distributed.group import ProcessGroup
from attnlab.training.fast.tuning import tune_process
from attnlab.training.learner import Learner, out_of_memory
from attnlab.training.preparation import prepare


@dataclass(frozen=True)
class RunSetup:
    """The leader's first message. A step's number follows for each step, and None at the end."""

    config: RunConfig
    device: str
    tokenizer: bytes
    fingerprint: str
    position: Position


def follow(group: ProcessGroup) -> None:
    try:
        setup: RunSetup | None = group.broadcast()
    except RuntimeError:
        raise SystemExit(1) from None  # the leader refused the run, and has said why
    if setup is None:
        return
    tune_process(setup.config.train.threads)
    prepared = prepare(setup.config, Tokenizer(setup.tokenizer))
    if prepared.fingerprint != setup.fingerprint:
        raise LabError(_("Rank {rank} has other data than rank 0. Copy the files again.").format(rank=group.rank))
    with naming_exhaustion(out_of_memory()):
        learner = Learner(prepared.config, group.device(setup.device))
        learner.join_group()
        rank_batches = learner.rank_batches(prepared.batches.starting_at(setup.position))
        while step := group.broadcast():
            learner.update(next(rank_batches)[0], step)
