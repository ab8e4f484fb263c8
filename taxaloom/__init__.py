"""TaxaLoom's Python API. It runs the same analyses as the app and the `taxaloom` command."""

from core import __version__
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.ecology.overview import Overview
from core.networks.consensus import Consensus
from core.selection.result import KeyTaxa
from taxaloom.api import (
    example,
    explore,
    figures,
    inspect,
    network,
    read,
    save,
    select,
    to_networkx,
)

__all__ = [
    "Consensus",
    "Dataset",
    "InputError",
    "KeyTaxa",
    "Overview",
    "__version__",
    "example",
    "explore",
    "figures",
    "inspect",
    "network",
    "read",
    "save",
    "select",
    "to_networkx",
]
