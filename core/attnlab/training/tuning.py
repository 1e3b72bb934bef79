"""Speed tricks that concern a whole training process."""

import torch

from attnlab.training.allocator import keep_freed_memory


def tune_process(threads: int) -> None:
    keep_freed_memory()
    torch.set_flush_denormal(True)
    # cuDNN's attention builds a plan for each new shape, and nearly every batch has one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    if threads:
        torch.set_num_threads(threads)
