"""The network methods. To add one, write its file and list it here."""

from typing import Any

from core.networks.method import Method
from core.networks.methods.bicor import BICOR
from core.networks.methods.cclasso import CCLASSO
from core.networks.methods.cmimn import CMIMN
from core.networks.methods.conet import CONET
from core.networks.methods.cooccurrence import COOCCURRENCE
from core.networks.methods.gcoda import GCODA
from core.networks.methods.pearson import PEARSON
from core.networks.methods.sparcc import SPARCC
from core.networks.methods.spearman import SPEARMAN
from core.networks.methods.spiec_easi import GLASSO, MB
from core.networks.methods.spring import SPRING

_ALL: list[Method[Any]] = [
    *(CMIMN, SPARCC, GLASSO, SPRING),
    *(MB, GCODA, CCLASSO, PEARSON, SPEARMAN, BICOR, CONET, COOCCURRENCE),
]

METHODS = {method.name: method for method in _ALL}
DEFAULT_METHODS = ("cmimn", "sparcc", "glasso", "spring")
