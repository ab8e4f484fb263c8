"""Decide, before any work is done, which methods can run and with what settings."""

from dataclasses import dataclass
from typing import Any

from pydantic import Field

from core.base.dataset import Dataset
from core.base.errors import InputError, counted, listing, quote, taxa_count
from core.base.params import Params
from core.networks.method import Preset
from core.networks.methods import DEFAULT_METHODS, METHODS
from core.preprocess.prepare import DataParams

MIN_SAMPLES = 10
MIN_TAXA = 4
FEW_SAMPLES = 30


class NetworkParams(DataParams):
    preset: Preset = Field(
        "recommended",
        title="Preset",
        description="“recommended” allows for sequencing depth in every method. "
        "“published” repeats the CMIMN paper's settings and rules.",
    )
    methods: tuple[str, ...] = DEFAULT_METHODS
    method_settings: dict[str, dict[str, Any]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """The filtered table, the methods that will run on it, and why the others will not."""

    dataset: Dataset
    settings: dict[str, Params]
    left_out: dict[str, str]


def plan_network(dataset: Dataset, params: NetworkParams) -> Plan:
    """Check a request against a table that `prepare` has filtered."""
    settings = method_settings(params)
    if dataset.n_samples < MIN_SAMPLES:
        raise InputError(
            f"A network needs at least {MIN_SAMPLES} samples with reads, and this table has "
            f"{counted(dataset.n_samples, 'sample')}. Add samples, or check that samples and taxa "
            "are the right way round."
        )
    if dataset.n_taxa < MIN_TAXA:
        raise InputError(
            f"A network needs at least {MIN_TAXA} taxa, and the filters leave "
            f"{taxa_count(dataset.n_taxa)}. Lower the minimum prevalence, or choose a lower rank."
        )
    if dataset.n_samples < FEW_SAMPLES:
        dataset = dataset.noting(
            f"With only {dataset.n_samples} samples, many edges will be chance. "
            "Treat the network as a sketch."
        )
    left_out = {name: why for name in settings if (why := METHODS[name].objection(dataset))}
    if len(left_out) == len(settings):
        raise InputError(" ".join(left_out_sentences(left_out)))
    runnable = {name: chosen for name, chosen in settings.items() if name not in left_out}
    return Plan(dataset, runnable, left_out)


def method_settings(params: NetworkParams) -> dict[str, Params]:
    """Return each chosen method's full settings, in the order of `METHODS`."""
    for name in (*params.methods, *params.method_settings):
        if name not in METHODS:
            raise InputError(
                f"There is no method {quote(name)}. Choose from {listing(METHODS, most=20)}."
            )
        if name not in params.methods:
            raise InputError(
                f"There are settings for {quote(name)}, which is not among the chosen methods. "
                "Add it to the methods, or drop its settings."
            )
    if not params.methods:
        raise InputError("Choose at least one method.")
    return {
        name: method.settings(params.preset, params.method_settings.get(name, {}))
        for name, method in METHODS.items()
        if name in params.methods
    }


def left_out_sentences(left_out: dict[str, str]) -> list[str]:
    """Name each method that takes no part in the vote, with the reason."""
    return [f"{METHODS[name].title} is left out: {why}" for name, why in left_out.items()]
