"""What a network's design explained: of all taxa, of each one, and of one pair."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from core.base.arrays import Floats
from core.base.design import Design
from core.base.errors import counted, quote
from core.numerics.correlation import pearson
from core.numerics.linear_models import orthonormal, residuals, standardised, with_intercept
from core.study.design.removal import Removal

_CLEAR_FALL = 0.3


@dataclass(frozen=True)
class Factors:
    """A design's part in a table.

    Attributes:
        scores: Each taxon's normal scores, before anything was removed.
        links: As `factor_links` gives them.
    """

    design: Design
    scores: Floats
    removal: Removal
    links: pd.DataFrame

    @property
    def unrecorded_names(self) -> list[str]:
        return [f"Unrecorded factor {n + 1}" for n in range(len(self.removal.strengths))]

    @property
    def loadings(self) -> Floats:
        """Unrecorded factors × taxa: their correlations, once the rest has been allowed for."""
        left = residuals(self.removal.whitened(self.scores), self.removal.basis)
        return self.removal.unrecorded.T @ standardised(left) / np.sqrt(len(left))

    @property
    def explained(self) -> pd.DataFrame:
        """Each factor's `kind`, and the share of an average taxon's variance that it explains.

        A factor is credited with what the earlier ones leave, less what chance would explain.
        """
        left, basis = standardised(self.scores), with_intercept(self.scores[:, :0])
        rest, rows = 1.0, {}
        for name, terms in self.design.factors.items():
            basis = np.hstack([basis, orthonormal(terms, basis)])
            freedom = max(len(left) - basis.shape[1], 1) / (len(left) - 1)
            now = min(rest, float(residuals(left, basis).var(axis=0).mean() / freedom))
            rows[name], rest = ("recorded", rest - now), now
        if self.design.has_repeats:
            rows[self._subjects] = ("subject", rest * self.removal.icc)
        shares = np.square(self.loadings).mean(axis=1) * (1 - (1 - self.removal.strengths) ** 2)
        for name, share in zip(self.unrecorded_names, shares, strict=True):
            rows[name] = ("unrecorded", rest * (1 - self.removal.icc) * share)
        names = pd.Index(list(rows), name="factor", dtype=str)
        return pd.DataFrame(list(rows.values()), names, ["kind", "explained"])

    @property
    def summary(self) -> str:
        """How much each part of the design explained, or "" if there was none."""
        table = self.explained
        parts = [
            f"{'differences between subjects' if kind == 'subject' else quote(name)} {_share(own)}"
            for name, kind, own in table[table["kind"] != "unrecorded"].itertuples()
        ]
        if len(hidden := table["explained"][table["kind"] == "unrecorded"]):
            parts.append(f"{counted(len(hidden), 'unrecorded factor')} {_share(hidden.sum())}")
        opening = "The network allows for these parts of an average taxon's variation"
        return f"{opening}: {', '.join(parts)}." * bool(parts)

    def correlations(self, first: int, second: int) -> pd.Series:
        """Return two taxa's correlation as it is, and after each further part of the design."""
        pair, removal = self.scores[:, [first, second]], self.removal
        steps, basis = {"": pair}, with_intercept(pair[:, :0])
        for name, terms in self.design.factors.items():
            basis = np.hstack([basis, orthonormal(terms, basis)])
            steps[name] = residuals(pair, basis)
        if removal.icc:
            steps[self._subjects] = residuals(removal.whitened(pair), removal.basis)
        if len(removal.strengths):
            steps["unrecorded factors"] = removal(pair)
        return pd.Series({name: pearson(left)[0, 1] for name, left in steps.items()})

    def explanation(self, first: int, second: int) -> str:
        """Say which part of the design accounts for a pair that is no edge once it is removed."""
        steps = self.correlations(first, second)
        sizes = (steps * np.sign(steps.iloc[0])).clip(lower=0)
        falls = pd.Series([a - b for a, b in pairwise(sizes)], steps.index[1:], float)
        change = f"correlation goes from {steps.iloc[0]:z.2f} to {steps.iloc[-1]:z.2f}"
        if falls.sum() > _CLEAR_FALL * sizes.iloc[0]:
            name = falls.idxmax()
            cause = "Unrecorded factors explain" if name == "unrecorded factors" else None
            cause = cause or f"{quote(name)} explains"
            return f"{cause} this edge: with the design allowed for, the {change}."
        if self.design.has_repeats:
            return f"Repeated samples make this edge look surer than it is: the {change}."
        return f"With the design allowed for, the {change}, and is no longer clearly direct."

    @property
    def _subjects(self) -> str:
        return self.design.subject or "replicates"


def _share(share: float) -> str:
    return f"({share:.0%})" if share >= 0.01 else "(under 1%)"
