"""Speed tricks that concern a whole process, and cannot be undone. So commands use them, and a notebook does not."""

import torch

from attnlab.training.fast.allocator import keep_freed_memory


def tune_process(threads: int = 0) -> None:
    keep_freed_memory()
    torch.set_flush_denormal(True)
    if threads:
        torch.set_num_threads(threads)
