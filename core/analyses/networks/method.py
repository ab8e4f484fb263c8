"""What a network method declares about itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from core.base.analysis import Analysis, P
from core.base.dataset import Dataset
from core.base.network import Network

Preset = Literal["recommended", "published"]
Family = Literal[
    "information", "log-ratio", "sparse graph", "rank graph", "correlation", "presence"
]
Pseudocount = Annotated[
    float, Field(gt=0, title="Pseudocount", description="This is added to each count before a log.")
]


class Cost(NamedTuple):
    """Usual CPU seconds on a recent server, for each p², p³, np² and n²p² of an n × p table."""

    pairs: float = 0
    triples: float = 0
    samples: float = 0
    sample_pairs: float = 0

    def seconds(self, n: int, p: int) -> float:
        return p**2 * (self.pairs + self.triples * p + self.samples * n + self.sample_pairs * n**2)


@dataclass(frozen=True)
class Method(Analysis[P, Network]):
    """A way to infer a network. The defaults of its `params` are the `published` preset.

    Attributes:
        family: Near-copies share a family, and a family has one say.
        recommended: The settings in which the `recommended` preset differs.
        max_taxa: Beyond this, the method's p × p matrices would take over about 6 GB.
    """

    title: str
    family: Family
    summary: str
    citation: str
    recommended: Mapping[str, Any] = field(default_factory=dict)
    needs_counts: bool = False
    max_taxa: int = 4000
    cost: Cost = Cost(pairs=3e-7)  # noqa: RUF009 (it is a tuple)

    def settings(self, preset: Preset, changes: Mapping[str, Any]) -> P:
        """Return a preset's settings with the user's changes."""
        base = self.recommended if preset == "recommended" else {}
        return self.params.checked({**base, **changes}, self.title)

    def objection(self, dataset: Dataset) -> str | None:
        """Say why the method cannot run on a filtered dataset, if it cannot."""
        if self.needs_counts and dataset.scale != "counts":
            held = "proportions" if dataset.scale == "proportions" else "other values"
            return f"it needs read counts, and this table holds {held}. Load counts to use it."
        if dataset.n_taxa > self.max_taxa:
            return (
                f"it takes up to {self.max_taxa:,} taxa, and {dataset.n_taxa:,} pass the filter. "
                "Raise the minimum prevalence, or choose a higher rank."
            )
        return None
