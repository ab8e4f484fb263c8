"""Where torch computes. torch takes a second to load, so only these functions import it."""

import getpass
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from core.base.errors import InputError

R = TypeVar("R")
CPU, GPU, CPU_AFTER_GPU = "the CPU", "the GPU", "the CPU, because the GPU ran out of memory"


def device_name() -> str:
    """Name the device that "auto" takes."""
    if version("torch").endswith("+cpu"):
        return "CPU"
    import torch

    return f"GPU ({torch.cuda.get_device_name()})" if torch.cuda.is_available() else "CPU"


def on_device(wanted: str, work: Callable[[str], R]) -> tuple[R, str]:
    """Call `work` with "cpu" or "cuda", and say where it finished. "auto" prefers a GPU.

    One job at a time has the GPU. On the CPU torch uses one thread, so that its sums do not depend
    on the number of cores.
    """
    import torch

    has_gpu = wanted != "cpu" and torch.cuda.is_available()
    if wanted == "cuda" and not has_gpu:
        raise InputError("torch finds no CUDA GPU on this machine. Set the device to “auto”.")
    if has_gpu:
        with FileLock(Path(tempfile.gettempdir()) / f"taxaloom-gpu-{getpass.getuser()}.lock"):
            try:
                return work("cuda"), GPU
            except RuntimeError as error:  # CUDA's own start-up has no OutOfMemoryError
                if "out of memory" not in str(error):
                    raise
            finally:
                torch.cuda.empty_cache()
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        return work("cpu"), CPU_AFTER_GPU if has_gpu else CPU
    finally:
        torch.set_num_threads(threads)
