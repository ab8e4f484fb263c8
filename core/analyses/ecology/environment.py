"""How communities follow their environment: db-RDA, variance partitioning and correlations."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from core.analyses.ecology.credit import LEVEL
from core.analyses.ecology.environment_tests import PropertyTests
from core.analyses.ecology.property_sets import Side, members, with_sets
from core.analyses.ecology.settings import EnvironmentParams
from core.analyses.ecology.strata import Strata, at_most, split, with_cautions
from core.base.analysis import Analysis, Context, run_as_task
from core.base.dataset import Dataset
from core.base.errors import InputError, listing
from core.numerics.dbrda import Biplot, biplot
from core.study.distances import MAX_SAMPLES, measurable
from core.study.filters import drop_samples


@dataclass(frozen=True)
class Environment:
    """All that is found of one stratum. `dbrda` and `mantel` begin with all properties.

    Attributes:
        columns: The metadata of the `properties`, those they are set `against`, and the `factors`.
        arrows: For each measured property and each class, its correlation with the two axes.
        variance: The partition, if there is a second set.
    """

    properties: tuple[str, ...]
    against: tuple[str, ...]
    factors: tuple[str, ...]
    has_repeats: bool
    columns: pd.DataFrame
    plot: Biplot
    arrows: pd.DataFrame
    dbrda: pd.DataFrame
    variance: pd.DataFrame | None
    mantel: pd.DataFrame
    correlations: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        axes = {"share": self.plot.shares, "constrained": np.arange(2) < self.plot.constrained}
        tables = {
            "dbrda": self.dbrda,
            "ordination": pd.DataFrame(self.plot.scores, self.columns.index, ["axis1", "axis2"]),
            "axes": pd.DataFrame(axes, pd.Index([1, 2], name="axis")).astype({"constrained": int}),
            "arrows": self.arrows,
            "variance": self.variance,
            "mantel": self.mantel,
            "correlations": self.correlations,
        }
        return {name: table for name, table in tables.items() if table is not None}

    @property
    def summary(self) -> str:
        whole, each = self.dbrda.iloc[0], self.dbrda.iloc[1:]
        beyond = f", and {whole['r2']:.1%} beyond {listing(self.factors, 4)}" * bool(self.factors)
        text = (
            f"The properties explain {whole['r2_alone']:.1%} of the variation between "
            f"samples{beyond} (adjusted R² {whole['adjusted_r2']:z.1%})"
        )
        if np.isnan(whole["p_value"]):
            return f"{text}. The design leaves no way to test that."
        verdict = "more than" if whole["p_value"] <= LEVEL else "not clearly more than"
        found = each[each["q_value"] <= LEVEL].sort_values("r2", ascending=False).index
        own = f" Of them, {listing(found)} explain{'s' * (len(found) == 1)} what no other does."
        return (
            f"{text}. That is {verdict} chance would give "
            f"(p = {whole['p_value']:.2g}).{own * (len(found) > 0 and len(each) > 1)}"
        )


def plan_environment(study: Dataset, params: EnvironmentParams) -> Strata:
    return split(study, params, {"": partial(_prepared, params)})


def _prepared(params: EnvironmentParams, samples: Dataset) -> Dataset:
    samples = with_cautions(samples, partial(measurable, distance=params.distance))
    samples = drop_samples(samples, samples.values.sum(axis=1) == 0, "with no taxon on the tree")
    if np.ptp(samples.shares(), axis=0).max() < 1e-12:
        raise InputError("All samples have the same composition. Choose a lower rank.")
    return with_sets(at_most(samples, MAX_SAMPLES), params)


def find_environment(
    strata: Strata, params: EnvironmentParams, context: Context
) -> dict[str, Environment]:
    """Run each stratum with its own sets, since a column may be of no use in some."""
    found = {}
    for name, part in strata.parts.items():
        sets = {"properties": members(part, Side.PROPERTY), "against": members(part, Side.AGAINST)}
        found[name] = run_as_task(context, name, ENVIRONMENT, part, params.model_copy(update=sets))
    return found


def _environment(samples: Dataset, params: EnvironmentParams, context: Context) -> Environment:
    model, factors = PropertyTests(samples, params, context), tuple(samples.design.factors)
    context.progress(0.5, "Testing the properties")
    plot = biplot(model.gram, model.terms(params.properties), samples.design.terms)
    keys = [(name, level) for name in params.properties for level in model.inputs[name]]
    arrows = pd.DataFrame(keys, columns=["property", "level"])
    arrows[["axis1", "axis2"]] = plot.arrows
    dbrda, variance = model.dbrda(), model.variance() if params.against else None
    context.progress(0.65, "Mantel tests")
    mantel = model.mantel()
    if held := list(dict.fromkeys([*params.against, *factors])):
        context.progress(0.8, "Partial Mantel tests")
        mantel = mantel.join(model.mantel(held).add_prefix("partial_"))
    context.progress(0.95, "Correlating taxa")
    return Environment(
        params.properties,
        params.against,
        factors,
        samples.design.has_repeats,
        samples.metadata,
        plot,
        arrows,
        dbrda,
        variance,
        mantel,
        model.correlations(),
    )


ENVIRONMENT = Analysis("environment", _environment, EnvironmentParams)
