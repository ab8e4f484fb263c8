"""Where torch computes. Import this late: torch takes a second to load."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from core.base.errors import InputError


@contextmanager
def torch_device(wanted: str) -> Iterator[torch.device]:
    """Yield "cpu" or "cuda"; "auto" takes the GPU when there is one.

    Meanwhile torch uses one thread, so that its sums do not depend on the number of cores.
    """
    has_gpu = wanted != "cpu" and torch.cuda.is_available()
    if wanted == "cuda" and not has_gpu:
        raise InputError("torch finds no CUDA GPU on this machine. Set the device to “auto”.")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield torch.device("cuda" if has_gpu else "cpu")
    finally:
        torch.set_num_threads(threads)
