"""Sloan's neutral community model: how often a taxon occurs, if only chance and migration act."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import betainc, ndtr, stdtrit

from core.analyses.ecology.settings import StrataParams
from core.analyses.ecology.strata import WHOLE, Strata, each_table, split
from core.base.analysis import Analysis, Context
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.errors import InputError, counted
from core.base.params import Params
from core.numerics.false_discovery import q_values
from core.study.design.settings import says_none
from core.study.ranks import one_rank

ABOVE, NEUTRAL, BELOW = "above", "neutral", "below"
_Z, _BLOCKS, _FEWEST_TAXA = 1.959964, 20, 10
_LOG_BOUNDS = (np.log(1e-7), np.log(1e3))


@dataclass(frozen=True)
class Neutral:
    """The model's fit, and each taxon's place against it. `log_m_error` is a standard error."""

    fit: dict[str, float]
    log_m_error: float
    taxa: pd.DataFrame
    lacks_rare_taxa: bool

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"fit": pd.DataFrame([self.fit]), "taxa": self.taxa}

    @property
    def summary(self) -> str:
        fit, places = self.fit, self.taxa["place"]
        explains = f"explains {fit['r2']:.0%} of" if fit["r2"] > 0 else "does not explain"
        text = (
            f"The neutral model {explains} how often taxa occur, with a migration rate m of "
            f"{fit['m']:.3g} ({fit['m_low']:.3g} to {fit['m_high']:.3g}). "
            f"{(places == ABOVE).mean():.0%} of the taxa occur more often than it allows, and "
            f"{(places == BELOW).mean():.0%} less often."
        )
        if self.lacks_rare_taxa:
            text += (
                " The rare taxa seem to have been removed, which distorts the fit: use the "
                "unfiltered table."
            )
        return (
            text
            + " A rate above 1 means that taxa are spread more evenly than the model allows."
            * (fit["m"] > 1)
        )


def plan_neutral(study: Dataset, params: StrataParams) -> Strata:
    if study.scale != "counts":
        raise InputError(
            "The neutral model needs read counts, since their depth sets how rare a taxon can "
            "be seen. Load the counts."
        )
    study = one_rank(study, params.rank)[0]
    if params.cohort or (params.adjust and not says_none(*params.adjust)):
        study = study.noting(
            "The neutral model has no terms, so no column is allowed for. Split by a column to fit "
            "its groups apart."
        )
    return split(study, params, each_table(study, _prepared), compared=True)


def _prepared(samples: Dataset) -> Dataset:
    samples = samples.bare().with_taxa(samples.prevalence > 0)
    if (missing := int((samples.prevalence < samples.n_samples).sum())) < _FEWEST_TAXA:
        raise InputError(
            f"Only {counted(missing, 'taxon is', 'taxa are')} ever absent, and the neutral "
            f"model needs {_FEWEST_TAXA}. Use a lower rank, and a table with its rare taxa."
        )
    return samples


def occurrence(shares: Floats, depth: float, m: float) -> Floats:
    """Return the share of samples in which a taxon of each mean share reaches one read."""
    return 1 - betainc(depth * m * shares, depth * m * (1 - shares), 1 / depth)


def _fitted(reads: Floats, seen: Floats, samples: int) -> tuple[float, float, float]:
    """Return log m, log Nm and R², from each taxon's reads and the samples that it is in."""
    from scipy.optimize import minimize_scalar  # slow to import

    frequency, depth = seen[reads > 0] / samples, reads.sum() / samples
    shares, which = np.unique(reads[reads > 0] / reads.sum(), return_inverse=True)

    def error(log_m: float) -> float:
        return float(np.sum((occurrence(shares, depth, np.exp(log_m))[which] - frequency) ** 2))

    best = minimize_scalar(error, bounds=_LOG_BOUNDS, method="bounded", options={"xatol": 1e-7})
    return (
        best.x,
        best.x + np.log(depth),
        1 - best.fun / max(frequency.var() * len(frequency), 1e-300),
    )


def _neutral(samples: Dataset, _params: Params, context: Context) -> Neutral:
    """Intervals come from a jackknife, since a bootstrap's repeats would distort occurrence."""
    counts, size = samples.values, samples.n_samples
    reads, seen = counts.sum(axis=0), samples.prevalence * 1.0
    subjects = samples.design.subjects
    block = context.rng.permutation(subjects.max() + 1)[subjects] % _BLOCKS

    def without(number: int) -> tuple[float, float, float]:
        part = counts[block == number]
        return _fitted(
            reads - part.sum(axis=0), seen - np.count_nonzero(part, axis=0), size - len(part)
        )

    whole = np.array(_fitted(reads, seen, size))
    parts = np.array(context.map(without, range(block.max() + 1)))
    errors = parts.std(axis=0) * np.sqrt(len(parts) - 1)
    ends = whole + np.outer([0, -1, 1], stdtrit(len(parts) - 1, 0.975) * errors)
    ends[:, :2], ends[:, 2] = np.exp(ends[:, :2]), ends[:, 2].clip(max=1)
    fit = {
        f"{name}{end}": float(ends[row, column])
        for column, name in enumerate(("m", "nm", "r2"))
        for row, end in enumerate(("", "_low", "_high"))
    }
    depth, shares, frequency = reads.sum() / size, reads / reads.sum(), seen / size
    expected = occurrence(shares, depth, fit["m"])
    low, high = _wilson(expected, size)
    place = np.select([frequency > high + 1e-9, frequency < low - 1e-9], [ABOVE, BELOW], NEUTRAL)
    columns = {
        "label": samples.labels,
        "mean_share": shares,
        "frequency": frequency,
        "expected": expected,
        "low": low,
        "high": high,
        "place": place,
    }
    taxa = pd.DataFrame(columns, samples.taxonomy.index).sort_values(
        "mean_share", ascending=False, kind="stable"
    )
    # In a whole table, taxa seen once or twice are among the commonest kinds.
    lacks_rare_taxa = bool(np.mean(seen <= 2) < 0.02)
    return Neutral(
        fit | {"depth": depth, "samples": size, "taxa": len(taxa)}, errors[0], taxa, lacks_rare_taxa
    )


def _wilson(chance: Floats, trials: int) -> tuple[Floats, Floats]:
    middle, scale = chance + _Z**2 / (2 * trials), 1 + _Z**2 / trials
    half = _Z * np.sqrt(chance * (1 - chance) / trials + (_Z / (2 * trials)) ** 2)
    return (middle - half) / scale, (middle + half) / scale


def compare_rates(parts: dict[str, Neutral]) -> dict[str, pd.DataFrame]:
    """Test each pair of groups for a difference in m."""
    rows = []
    for a, b in combinations([name for name in parts if not name.endswith(WHOLE)], 2):
        ratio = parts[a].fit["m"] / parts[b].fit["m"]
        z = np.log(ratio) / (np.hypot(parts[a].log_m_error, parts[b].log_m_error) + 1e-300)
        rows.append((a, b, ratio, 2 * ndtr(-abs(z))))
    table = pd.DataFrame(rows, columns=["first", "second", "m_ratio", "p_value"])
    return (
        {"comparison": table.assign(q_value=q_values(table["p_value"].to_numpy()))} if rows else {}
    )


NEUTRAL_MODEL = Analysis("neutral model", _neutral, Params)
