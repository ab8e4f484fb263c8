"""The tests of one stratum's properties, each as a table."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from core.analyses.ecology.property_sets import inputs_of, side_by_side
from core.analyses.ecology.settings import EnvironmentParams
from core.base.analysis import Context
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.numerics.dbrda import partition, share_beyond
from core.numerics.distances import gower_centred
from core.numerics.false_discovery import q_values
from core.numerics.mantel import Mantel
from core.numerics.normal_scores import scaled_reads
from core.numerics.partial_spearman import partial_spearman
from core.numerics.term_test import term_test
from core.study.conditions import is_measurement
from core.study.distances import distance_matrix
from core.study.filters import least_prevalence, most_abundant

ALL = "All properties"
FRACTIONS = {
    "first": "properties alone",
    "second": "second set alone",
    "shared": "shared",
    "others": "allowed for",
    "unexplained": "unexplained",
}


class PropertyTests:
    """A stratum's distances and coded columns. The `params` name both sets in full."""

    def __init__(self, samples: Dataset, params: EnvironmentParams, context: Context) -> None:
        self.samples, self.params, self.context = samples, params, context
        self.distances = distance_matrix(samples, params.distance, context)
        if self.distances.max() < 1e-6:
            raise InputError(
                f"By this distance all {samples.n_samples:,} samples are the same. Choose another."
            )
        self.gram, self.design = gower_centred(self.distances), samples.design
        self.inputs = {str(name): inputs_of(column) for name, column in samples.metadata.items()}
        self._subsets = [params.properties, *((name,) for name in params.properties)]
        self._seed = int(context.rng.integers(2**63))

    def terms(self, names: Iterable[str]) -> Floats:
        return side_by_side((self.inputs[name].to_numpy() for name in names), len(self.gram))

    def _rng(self) -> np.random.Generator:
        """All tests use the same shuffles, so one question gets one p-value in every table."""
        return np.random.default_rng(self._seed)

    def _test(self, terms: Floats, others: Floats) -> dict[str, float]:
        subjects, permutations = self.design.subjects, self.params.permutations
        found = term_test(self.gram, terms, others, subjects, self._rng(), permutations)
        return {"df": found.df, "p_value": found.p_value}

    def dbrda(self) -> pd.DataFrame:
        def row(names: tuple[str, ...]) -> dict[str, float]:
            rest = self.terms(name for name in self.params.properties if name not in names)
            terms, others = self.terms(names), np.hstack([rest, self.design.terms])
            alone = share_beyond(self.gram, terms, terms[:, :0]).r2
            share = share_beyond(self.gram, terms, others)._asdict()
            return {"r2_alone": alone, **share, **self._test(terms, others)}

        return self._by_property(self.context.map(row, self._subsets))

    def variance(self) -> pd.DataFrame:
        first, second = self.terms(self.params.properties), self.terms(self.params.against)
        factors = self.design.factors
        others = side_by_side(
            (factors[name] for name in factors if name not in self.params.against), len(first)
        )
        tests = {
            "first": self._test(first, np.hstack([second, others])),
            "second": self._test(second, np.hstack([first, others])),
        }
        rows = {
            FRACTIONS[name]: share._asdict() | tests.get(name, {})
            for name, share in partition(self.gram, first, second, others).items()
            if name != "others" or others.size
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("fraction")

    def mantel(self, held: Sequence[str] = ()) -> pd.DataFrame:
        """Hold some columns' distances constant, each apart but for the second set's numbers."""
        metadata, against = self.samples.metadata, self.params.against
        joined = [name for name in held if name in against and is_measurement(metadata[name])]
        controls = filter(None, [joined, *([name] for name in held if name not in joined)])
        mantel = Mantel(self.distances, [*map(self.terms, controls)])
        others = np.hstack([self.design.terms, self.terms(n for n in held if n in against)])

        def row(names: tuple[str, ...]) -> dict[str, float]:
            values, subjects = self.terms(names), self.design.subjects
            p = mantel.p_value(values, others, subjects, self.params.permutations, self._rng())
            return {"r": mantel.correlation(values), "p_value": p}

        return self._by_property(self.context.map(row, self._subsets))

    def correlations(self) -> pd.DataFrame:
        samples, design = self.samples, self.design
        reads = pd.DataFrame(samples.transformed(scaled_reads), columns=samples.taxonomy.index)
        least = least_prevalence(samples.n_samples, self.params.min_prevalence)
        shown = most_abundant(samples.with_taxa(samples.prevalence >= least), self.params.most_taxa)
        taxa = shown.taxon_table().sort_values("mean_share", ascending=False, kind="stable")
        values = reads[taxa.index].to_numpy()

        def rows(key: tuple[str, str]) -> pd.DataFrame:
            column, count = self.inputs[key[0]][key[1]].to_numpy(), self.params.permutations
            rho, p_values = partial_spearman(
                column, values, design.terms, design.subjects, count, self._rng()
            )
            return taxa[["label"]].assign(property=key[0], level=key[1], rho=rho, p_value=p_values)

        # Of two classes, the first would only mirror the second.
        keys = [
            (name, level)
            for name in self.params.properties
            for level in self.inputs[name].columns[int(self.inputs[name].shape[1] == 2) :]
        ]
        table = pd.concat(self.context.map(rows, keys))
        return table.assign(q_value=q_values(table["p_value"].to_numpy()))

    def _by_property(self, rows: list[dict[str, float]]) -> pd.DataFrame:
        """Correct the single properties' tests, and not the test of them all."""
        table = pd.DataFrame(rows)
        tested = table["p_value"].iloc[1:].dropna()
        table["q_value"] = pd.Series(q_values(tested.to_numpy()), tested.index)
        return table.set_axis(pd.Index([ALL, *self.params.properties], name="property"))
