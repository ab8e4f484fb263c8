"""The sentences about the table, with which every methods paragraph begins."""

from core.base.dataset import Dataset
from core.base.errors import counted, listing
from core.study.design.depth import THINNED
from core.study.filters import least_prevalence
from core.study.prepare import DataParams


def table_sentence(dataset: Dataset, params: DataParams) -> str:
    rank = f", summed to the rank {params.rank}" if params.rank else ""
    where = f" Samples had to meet {listing(params.where, 20)}." if params.where else ""
    depth = f" They needed {counted(params.min_depth, 'read')}." if params.min_depth else ""
    return (
        f"The table held {dataset.size_in_words} ({dataset.scale}{rank}).{where}{depth}"
        + thinning_sentence(dataset)
    )


def thinning_sentence(dataset: Dataset) -> str:
    return "".join(f" {note}" for note in dataset.notes if note.startswith(THINNED))


def prevalence_sentence(dataset: Dataset, params: DataParams) -> str:
    least = least_prevalence(dataset.n_samples, params.min_prevalence)
    return f"Taxa had to occur in {counted(least, 'sample')}."
