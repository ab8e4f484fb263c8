"""Files and data frames, as the functions that scripts call take them."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from core.base.dataset import Dataset
from core.base.errors import InputError
from core.io.study import EVERY_FILE, ReadParams, Study, read_study
from core.runtime.examples import SIMULATED, example_files

File = str | os.PathLike[str] | pd.DataFrame


def read(*files: File, **corrections: Any) -> Dataset:
    """Read an abundance table with, in any order, its metadata and taxonomy.

    Args:
        files: Paths, or data frames whose index or first column holds the ids.
        corrections: `roles` and `samples_in` (by file name), `scale`, `repair_ids`,
            `label_columns` and `taxon_columns`. `samples_in` may be one word for all files.

    Raises:
        InputError: With the cause and the remedy, if the files make no study.
    """
    study = _study(files, corrections)
    offers = [
        f"{offer} To accept, use --repair-ids or repair_ids=True."
        for offer in study.repairs_offered
    ]
    return study.dataset.noting(*offers)


def inspect(*files: File, **corrections: Any) -> dict[str, Any]:
    """Say what the files hold and how they were read. The arguments are those of `read`."""
    return _study(files, corrections).summary()


def example(name: str = SIMULATED) -> Dataset:
    """Load a study that `taxaloom example` lists, downloading it if it is not simulated."""
    return read_study(example_files(name), ReadParams()).dataset


def dataset_from(data: Sequence[Dataset | File]) -> Dataset:
    """Take one dataset as it is, or read some files."""
    files = [item for item in data if not isinstance(item, Dataset)]
    if len(data) == 1 and isinstance(data[0], Dataset):
        return data[0]
    if len(files) < len(data):
        raise InputError(
            "Give either one dataset or some files. To join files, pass all to read()."
        )
    return read(*files)


def _study(files: Sequence[File], corrections: dict[str, Any]) -> Study:
    if not files:
        raise InputError("Give at least one file: the abundance table.")
    if isinstance(corrections.get("samples_in"), str):
        corrections["samples_in"] = {EVERY_FILE: corrections["samples_in"]}
    paths = [Path(file).expanduser() for file in files if not isinstance(file, pd.DataFrame)]
    uses = Counter(path.name for path in set(paths))
    named: dict[str, Path | bytes] = {
        path.name if uses[path.name] == 1 else path.as_posix(): path for path in paths
    }
    for number, frame in enumerate(files, start=1):
        if isinstance(frame, pd.DataFrame):
            has_ids = frame.index.name is not None or not isinstance(frame.index, pd.RangeIndex)
            # Copying joins the columns into one block, without which a wide frame writes slowly.
            named[f"data frame {number}"] = frame.copy().to_csv(index=has_ids).encode()
    return read_study(named, ReadParams.checked(corrections))
