"""What a user may choose about a time series and its methods."""

from typing import Any, Literal

from pydantic import Field

from core.analyses.time_series.times import DateOrder
from core.base.params import Fdr, Params
from core.study.prepare import DataParams

MethodName = Literal["glv", "limits", "pls", "granger", "lasso", "time", "poisson", "lsa"]
DEFAULT_METHODS: tuple[MethodName, ...] = ("glv", "limits", "granger")


def _penalty(of: str) -> Any:
    description = (
        f"The ridge penalty on Lotka–Volterra's {of}. Empty: chosen by leaving subjects out."
    )
    return Field(None, gt=0, title=f"Penalty on {of}", description=description)


class MethodParams(Params):
    fdr: Fdr = 0.05
    lag: int = Field(
        1,
        ge=1,
        le=5,
        title="Lag",
        description="How many earlier samples the Granger and Poisson models read.",
    )
    delay: int = Field(
        3,
        ge=1,
        le=20,
        title="Longest delay",
        description="By how many samples local similarity may shift one series.",
    )
    interaction_penalty: float | None = _penalty("interactions")
    growth_penalty: float | None = _penalty("growth rates")
    perturbation_penalty: float | None = _penalty("perturbations")


class DynamicsParams(DataParams, MethodParams):
    time: str = Field(
        title="Time", description="The metadata column of days, other numbers, or dates."
    )
    subject: str | None = Field(
        None,
        title="Subject",
        description=(
            "The column that says whose series a sample is in, or “none” for one series. "
            "Empty: a column named like subject or mouse, or whose repeats are alike."
        ),
    )
    perturbations: tuple[str, ...] = ()
    biomass: tuple[str, ...] = ()
    methods: tuple[MethodName, ...] = Field(DEFAULT_METHODS, min_length=1)
    abundance: Literal["auto", "absolute", "relative"] = Field(
        "auto",
        title="Abundances",
        description=(
            "“auto” takes counts and proportions as relative, and other values as absolute."
        ),
    )
    most_taxa: int = Field(
        40, ge=2, le=300, title="Most taxa", description="Use so many of the most abundant taxa."
    )
    dates: DateOrder = Field(
        "auto", title="Order of dates", description="Needed only for dates such as 03/04/2024."
    )
    longest_step: float | None = Field(
        None,
        gt=0,
        title="Longest step",
        description=(
            "A longer wait between samples is a gap, which breaks the series. Empty: three "
            "usual steps for lags, and ten for rates."
        ),
    )
    states: str | None = Field(
        None,
        title="State types",
        description=(
            "A column of state types, whose transitions are counted. Empty: one named like cst "
            "or state_type."
        ),
    )
