"""Files and data frames, as scripts and commands give them."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from core.base.dataset import Dataset
from core.base.errors import InputError
from core.io.gathering import files_in
from core.io.study import EVERY_FILE, ReadParams, Study, read_study

PathName = str | os.PathLike[str]
File = PathName | pd.DataFrame


def dataset_from(data: Sequence[Dataset | File]) -> Dataset:
    """Take one dataset as it is, or read some files."""
    files = [item for item in data if not isinstance(item, Dataset)]
    if len(data) == 1 and isinstance(data[0], Dataset):
        return data[0]
    if len(files) < len(data):
        raise InputError(
            "Give either one dataset or some files. To join files, pass all to read()."
        )
    return read_dataset(files, {})


def read_dataset(files: Sequence[File], corrections: dict[str, Any]) -> Dataset:
    study = study_from(files, corrections)
    how = "To accept, use --repair-ids or repair_ids=True."
    return study.dataset.noting(*(f"{offer} {how}" for offer in study.repairs_offered))


def study_from(files: Sequence[File], corrections: dict[str, Any]) -> Study:
    if not files:
        raise InputError("Give at least one file: the abundance table.")
    if isinstance(corrections.get("samples_in"), str):
        corrections["samples_in"] = {EVERY_FILE: corrections["samples_in"]}
    paths = [Path(file).expanduser() for file in files if not isinstance(file, pd.DataFrame)]
    folders, paths = [p for p in paths if p.is_dir()], [p for p in paths if not p.is_dir()]
    uses = Counter(path.name for path in set(paths))
    named: dict[str, Path | bytes] = {
        path.name if uses[path.name] == 1 else path.as_posix(): path for path in paths
    }
    for folder in dict.fromkeys(folders):
        if not (inside := dict(files_in(folder))):
            raise InputError(f"{folder}: The folder is empty. Check the path.")
        is_taken = bool(inside.keys() & named.keys())
        named |= {own.as_posix() if is_taken else name: own for name, own in inside.items()}
    for number, frame in enumerate(files, start=1):
        if isinstance(frame, pd.DataFrame):
            has_ids = frame.index.name is not None or not isinstance(frame.index, pd.RangeIndex)
            # Copying joins the columns into one block, without which a wide frame writes slowly.
            named[f"data frame {number}"] = frame.copy().to_csv(index=has_ids).encode()
    return read_study(named, ReadParams.checked(corrections))
