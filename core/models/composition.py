"""What the classifiers read."""

from core.base.arrays import Floats
from core.base.dataset import Dataset


def composition(dataset: Dataset) -> Floats:
    """Return each taxon's share of its whole sample, in which each table has an equal part."""
    return dataset.shares() / len(dataset.tables)
