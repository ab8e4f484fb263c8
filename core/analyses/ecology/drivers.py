"""Canonical analysis: which properties explain where samples lie on a t-SNE map."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from core.analyses.ecology.credit import LEVEL, credited
from core.analyses.ecology.embedding import Embedding, best_tsne
from core.analyses.ecology.held_out_forest import HeldOutForest
from core.analyses.ecology.settings import DriverParams
from core.analyses.ecology.strata import Strata, at_most, split, with_named_factors, with_properties
from core.analyses.overview import PCOA
from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.errors import listing, quote
from core.numerics.folds import shuffled_labels
from core.numerics.tree_growth import Growth
from core.study.columns import ColumnCoding
from core.study.design.depth import at_even_depth
from core.study.distances import DistanceParams

SHUFFLES, MOST_SAMPLES = 20, 600
_TREES, _TREES_A_SHUFFLE, _CLEARLY_EXPLAINED = 500, 40, 0.2


@dataclass(frozen=True)
class Drivers:
    """Two maps of the samples, and the properties that explain the first.

    Attributes:
        r2: Of the t-SNE coordinates, as predicted for held-out subjects.
        importance: Each property's mean `shap`, that of its `shuffled` copies, its test beside the
            others, and the `group` of those that it cannot be told from.
    """

    maps: dict[str, Embedding]
    perplexity: float
    properties: pd.DataFrame
    r2: float
    importance: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        axes = {
            f"{name}{axis + 1}": own.coordinates[:, axis]
            for name, own in self.maps.items()
            for axis in (0, 1)
        }
        columns = ["explained", "explained_axis1", "explained_axis2", "locality"]
        quality = pd.DataFrame(
            [(*own.explained, own.locality) for own in self.maps.values()],
            pd.Index([*self.maps], name="method"),
            columns,
        )
        return {
            "drivers": self.importance,
            "ordination": pd.DataFrame(axes, self.properties.index),
            "quality": quality.assign(perplexity=[self.perplexity, np.nan], r2=[self.r2, np.nan]),
        }

    @property
    def groups(self) -> pd.DataFrame:
        """`importance`, with one row for properties that cannot be told apart."""
        table = self.importance
        keys = table["group"].where(table["group"] != "", table.index.to_series())
        names = table.index.to_series().groupby(keys, sort=False).agg(" or ".join)
        return table.groupby(keys, sort=False).first().set_axis(names.rename("property"))

    @property
    def summary(self) -> str:
        table = self.importance[self.importance["significant"] == 1]
        found = self.groups.index[self.groups["significant"] == 1]
        text = (
            f"The properties explain {max(self.r2, 0):.0%} of where held-out samples lie on the "
            "map."
        )
        if found.empty:
            return text + (
                " The samples are too few to say which of them is responsible."
                if self.r2 > _CLEARLY_EXPLAINED
                else " None has a clear effect of its own."
            )
        leading, *others = (
            table.index[table["group"] == key].tolist() if key else [name]
            for name, key in self.groups["group"][found].items()
        )
        followed = f", followed by {listing([own[0] for own in others], 3)}" * bool(others)
        twins = [
            f" {quote(own[0])} cannot be told apart from {listing(own[1:])} in these samples."
            for own in (leading, *others)
            if len(own) > 1
        ]
        return f"{text} The leading driver is {quote(leading[0])}{followed}.{''.join(twins)}"


def plan_drivers(study: Dataset, params: DriverParams) -> Strata:
    return split(study, params, {"": partial(_prepared, params)})


def _prepared(params: DriverParams, samples: Dataset) -> Dataset:
    samples = with_named_factors(at_most(samples, MOST_SAMPLES), params)
    others = samples.metadata.drop(columns=list(samples.design.factors))
    samples = with_properties(replace(samples, metadata=others), params.properties, needed=True)
    return at_even_depth(samples, *(column for _, column in samples.metadata.items()))


class _Forests:
    """Forests that predict places on the map from some of the properties."""

    def __init__(self, properties: pd.DataFrame, subjects: Ints) -> None:
        self.subjects = subjects
        coding = ColumnCoding.learned(properties, "standard")
        values = coding.applied(properties, "standard")
        owners = np.array([name for name, _ in coding.inputs], object)
        self.inputs = {str(name): values[:, owners == name] for name in properties}

    def grown(
        self, names: list[str], places: Floats, rng: np.random.Generator, *copies: Floats
    ) -> HeldOutForest:
        """Small leaves would fit noise, and credit it to whichever property has most values."""
        inputs = np.hstack([*(self.inputs[name] for name in names), *copies])
        growth = Growth(max(1, inputs.shape[1] // 3), min_samples_leaf=2 + len(inputs) // 25)
        count = _TREES_A_SHUFFLE if copies else _TREES
        return HeldOutForest.grown(inputs, places, self.subjects, rng, count, growth)

    def importance(self, names: list[str], shap: Floats) -> Floats:
        """Add up a property's levels, then take the length over both axes."""
        starts = np.cumsum([0, *(self.inputs[name].shape[1] for name in names[:-1])])
        return np.linalg.norm(np.add.reduceat(shap, starts, axis=1), axis=2).mean(axis=0)

    def shuffled(self, names: list[str], places: Floats, _number: int, context: Context) -> Floats:
        """Return the importance of a shuffled copy of each property, beside the real ones."""
        copies = []
        for name in names:
            kinds, codes = np.unique(self.inputs[name], axis=0, return_inverse=True)
            copies.append(kinds[shuffled_labels(codes, self.subjects, context.rng)])
        shap = self.grown(names, places, context.rng, *copies).shap
        return self.importance(names, np.split(shap, 2, axis=1)[1])


def _drivers(samples: Dataset, params: DriverParams, context: Context) -> Drivers:
    context.progress(0.02, "Drawing the maps")
    ordination, _, distances = context.run(PCOA, samples.bare(), DistanceParams())
    flat = ordination.coordinates.to_numpy()[:, :2]
    tsne, perplexity = best_tsne(distances, flat, params.perplexity, context)
    properties, subjects = samples.metadata, samples.design.subjects
    table = credited(tsne.coordinates, properties, samples.design)
    leaders = table.index[table["group"] == table.index].tolist()
    forest = _Forests(properties, subjects)
    table[["shap", "shuffled"]], left = 0.0, tsne.coordinates
    # The rest are shown only what the drivers leave of the map, so a proxy has nothing to borrow.
    for names in filter(None, [leaders, table.index[table["group"] == ""].tolist()]):
        own = forest.grown(names, left, context.rng)
        table.loc[names, "shap"] = forest.importance(names, own.shap)
        chance = context.repeat(partial(forest.shuffled, names, left), SHUFFLES, "shuffles")
        table.loc[names, "shuffled"] = np.mean(chance, axis=0)
        left = left - own.trees.predict(own.values, own.unseen)
    grouped = table["group"][table["group"] != ""]
    table.loc[grouped.index, ["shap", "shuffled"]] = table.loc[
        grouped, ["shap", "shuffled"]
    ].to_numpy()
    table = table.assign(significant=(table["q_value"] <= LEVEL).astype(int))
    table = table.loc[list(dict.fromkeys([*leaders, *table.index]))].rename_axis("property")
    table = table[["shap", "shuffled", "p_value", "q_value", "significant", "group"]]
    r2 = forest.grown([*properties], tsne.coordinates, context.rng).r2
    return Drivers(
        {"tsne": tsne, "pcoa": Embedding.judged(flat, distances)},
        perplexity,
        properties,
        r2,
        table.sort_values("shap", ascending=False, kind="stable"),
    )


DRIVERS = Analysis("drivers", _drivers, DriverParams)
