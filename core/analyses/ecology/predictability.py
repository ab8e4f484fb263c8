"""How well each common taxon's share is predicted by the other taxa, and by the environment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analyses.ecology.held_out_forest import HeldOutForest
from core.analyses.ecology.settings import PredictabilityParams
from core.analyses.ecology.strata import Strata, common, split, with_named_factors, with_properties
from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.errors import taxa_count
from core.base.params import Params
from core.study.columns import ColumnCoding
from core.study.design.removal import without_factors

LEAST_R2 = 0.2
SOURCES = {"from_taxa": "the other taxa", "from_environment": "the environment"}


@dataclass(frozen=True)
class Predictability:
    """Each taxon's held-out R² from each of `SOURCES` that there is."""

    taxa: pd.DataFrame

    @property
    def shares(self) -> dict[str, float]:
        return {
            name: float((self.taxa[name] > LEAST_R2).mean())
            for name in SOURCES
            if name in self.taxa
        }

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "predictable": pd.DataFrame([{"taxa": len(self.taxa)} | self.shares]),
            "taxa": self.taxa,
        }

    @property
    def summary(self) -> str:
        by_source = " and ".join(
            f"{share:.0%} by {SOURCES[name]}" for name, share in self.shares.items()
        )
        return (
            f"Of {taxa_count(len(self.taxa))}, these can be predicted in held-out samples (R² "
            f"above {LEAST_R2}): {by_source}."
        )


def plan_predictability(study: Dataset, params: PredictabilityParams) -> Strata:
    def prepared(samples: Dataset) -> Dataset:
        return common(
            with_properties(with_named_factors(samples, params), params.properties, needed=False),
            params.min_prevalence,
            params.most_taxa,
        )

    return split(study, params, {"": prepared})


def other_taxa(samples: Dataset, taxon: int, others: Ints) -> Floats:
    """Return some taxa's shares of the reads that are not the target's.

    Plain shares would give the target away, since it is whatever they leave of the whole.
    """
    totals = samples.totals.copy()
    totals[:, samples.table_of[taxon]] -= samples.values[:, taxon]
    return samples.values[:, others] / np.where(totals > 0, totals, 1)[:, samples.table_of[others]]


def environment_of(samples: Dataset) -> Floats:
    return ColumnCoding.learned(samples.metadata, "standard").applied(samples.metadata, "standard")


def _predictability(samples: Dataset, _params: Params, context: Context) -> Predictability:
    table = samples.taxon_table()[["label", "mean_share"]]
    samples = without_factors(samples, context.rng, kept=None)
    shares, subjects = samples.shares(), samples.design.subjects
    environment = environment_of(samples)

    def scores(taxon: int, replicate: Context) -> list[float]:
        inputs = (
            other_taxa(samples, taxon, np.delete(np.arange(samples.n_taxa), taxon)),
            environment,
        )
        return [
            HeldOutForest.grown(values, shares[:, [taxon]], subjects, replicate.rng).r2
            for values in inputs
            if values.size
        ]

    found = np.array(context.repeat(scores, samples.n_taxa, "taxa"))
    table = table.assign(**dict(zip(SOURCES, found.T, strict=False)))
    return Predictability(table.sort_values("from_taxa", ascending=False, kind="stable"))


PREDICTABILITY = Analysis("predictability", _predictability, Params)
