"""The cards and downloads of the processes that assemble communities."""

from typing import Any

import pandas as pd

from core.analyses.ecology.assembly import NTI_LIMIT, SAME_SUBJECT, Assembly
from core.analyses.ecology.figures import assembly as plots
from core.analyses.ecology.report.card import Card
from core.base.errors import counted

_HEADERS = ("Variable", "Homogeneous", "Limitation", "Homogenising", "Drift")


def shares_card(part: Assembly) -> tuple[str, Any]:
    caveat = (
        " These are shares of pairs, not strengths. Selection shows only where close relatives "
        "have like needs; any other kind, and strong drift, can pass for dispersal limitation."
    )
    return part.summary + caveat, plots.shares_figure(part)


def intervals_card(part: Assembly) -> tuple[str, Any]:
    rows = [
        [kind, f"{own['pairs'].iloc[0]:,}"]
        + [
            f"{share:.0%}" + f" ({100 * low:.0f}–{100 * high:.0f})" * bool(high > low)
            for share, low, high in own[["share", "low", "high"]].to_numpy()
        ]
        for kind, own in part.shares.groupby("kind", sort=False)
    ]
    repeats = int((part.pairs["kind"] == SAME_SUBJECT).sum())
    units = counted(part.shares["subjects"].iloc[0], "subject" if repeats else "sample")
    text = f"The brackets hold rough 95% intervals, from leaving out each of the {units} in turn."
    if repeats:
        text += f" Only the last row counts the {counted(repeats, 'pair')} from one subject."
    return text, pd.DataFrame(rows, columns=["Pairs", "Number", *_HEADERS])


def pairs_card(part: Assembly) -> tuple[str, Any]:
    nti = part.pairs["beta_nti"]
    text = (
        f"Each point is a pair of samples. βNTI is beyond ±{NTI_LIMIT} for "
        f"{(nti.abs() > NTI_LIMIT).mean():.0%} of them, where chance gives 5% on average."
    )
    if undefined := int(nti.isna().sum()):
        text += (
            f" It cannot be found for {counted(undefined, 'pair')}, such as those with the very "
            "same taxa, so Raup–Crick alone sorts them."
        )
    return text, plots.pairs_figure(part)


CARDS = (
    Card("Assembly processes", 360, shares_card),
    Card("Shares and their intervals", 0, intervals_card, style="figures"),
    Card("βNTI and Raup–Crick", 420, pairs_card),
)
FILES = {"processes": "Shares", "pairs": "Pairs of samples"}
