"""Compare a module's summed share between treatments."""

from itertools import combinations

import pandas as pd

from core.base.arrays import Ints
from core.numerics.false_discovery import q_values

_FEWEST_PAIRS = 6


def rank_tests(abundance: pd.DataFrame, adjusted: pd.DataFrame, subjects: Ints) -> pd.DataFrame:
    """Test subjects' means: by signed ranks if they had both treatments, else by rank sums.

    The medians are of `abundance`, and the tests of the same shares without the factors.
    """
    from scipy import stats  # slow to import

    rows = []
    for module in abundance.columns.drop("treatment"):
        seen, means = (
            table.groupby([subjects, "treatment"], observed=True)[module].mean().unstack()
            for table in (abundance, adjusted)
        )
        for a, b in combinations(means.columns, 2):
            pairs = means[[a, b]].dropna()
            if len(pairs) >= _FEWEST_PAIRS and (pairs[a] != pairs[b]).any():
                test, p_value = "signed-rank", stats.wilcoxon(pairs[a], pairs[b]).pvalue
            else:
                test = "rank-sum"
                p_value = stats.mannwhitneyu(means[a].dropna(), means[b].dropna()).pvalue
            rows.append((module, a, b, seen[a].median(), seen[b].median(), test, p_value))
    table = pd.DataFrame(
        rows,
        columns=["module", "first", "second", "first_median", "second_median", "test", "p_value"],
    )
    return table.assign(q_value=q_values(table["p_value"].to_numpy(float)))
