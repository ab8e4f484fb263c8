"""The files of a classification, and the cards that the app shares with its report."""

import pandas as pd

from core.analyses.state_types import figures as plots
from core.analyses.state_types.classify import Classification
from core.analyses.state_types.methods_text import classification_text
from core.analyses.state_types.model import Model
from core.io.export import csv_bytes
from core.models.model_file import FILE_NAME
from core.reporting.bundle import Bundle, Section, record_of
from core.reporting.recipe import Recipe, changed

_REPORTED_TAXA = 30


def classification_bundle(result: Classification) -> Bundle:
    """Gather the result's files."""
    return Bundle(
        title="State types of the samples",
        data_files={
            "assignments.csv": lambda: csv_bytes(result.assignments),
            "mapping.csv": lambda: csv_bytes(result.mapping),
        },
        sections=lambda: [
            counts_section(result),
            *([overlay_section(result)] if isinstance(result.model, Model) else []),
            Section(
                "Taxon mapping",
                mapping_summary(result),
                table=mapping_table(result).head(_REPORTED_TAXA),
            ),
        ],
        methods=classification_text(result),
        recipe=Recipe(
            "cst classify",
            result.dataset,
            {"model": next(iter(result.model.files), FILE_NAME)} | changed(result.params),
            changed(result.ambiguity),
        ),
        record=record_of(
            "cst classify",
            result.model.about.seed if isinstance(result.model, Model) else None,
            result.params.model_dump() | result.ambiguity.model_dump(),
            result.dataset,
            result.notes,
            result.model.files,
            model=result.model.name,
        ),
    )


def counts_section(result: Classification) -> Section:
    text = result.summary
    if not isinstance(result.model, Model):
        text += " With centroids, confidence is a similarity from 0 to 1, not a probability."
    return Section("Types found", text, plots.type_counts_figure(result))


def overlay_section(result: Classification) -> Section:
    title = "New samples on the map"
    if not isinstance(result.model, Model):
        return Section(title, "Centroids come with no samples to draw a map from.")
    text = (
        "Each diamond is a new sample with a type, placed among the training samples most like it."
    )
    return Section(title, text, plots.map_figure(result.model, result))


def assignments_table(result: Classification) -> pd.DataFrame:
    """Return the assignments, rounded and titled for reading."""
    table = result.assignments
    return pd.DataFrame(
        {
            "Sample": table.index,
            "Type": table["cst"],
            "Confidence": table["confidence"].round(3),
            "Runner-up": table["runner_up"],
            "% matched": (100 * table["matched_share"]).round().astype(int),
            "Flag": table["no_type_because"].mask(table["ambiguous"] == 1, "ambiguous"),
        }
    ).reset_index(drop=True)


def mapping_summary(result: Classification) -> str:
    mapping = result.mapping
    matched = mapping["model_taxon"] != ""
    lacked = ~result.model.taxonomy.index.isin(result.common_taxa)
    return (
        f"{matched.sum():,} of the study's {len(mapping):,} taxa match, holding "
        f"{mapping['mean_share'][matched].sum():.1%} of its reads. The model's taxa that the study "
        f"lacks make up {result.model.mean_shares[lacked].sum():.1%} of what it learned from."
    )


def mapping_table(result: Classification) -> pd.DataFrame:
    """Return the mapping, most abundant taxa first, titled for reading."""
    mapping = result.mapping
    return pd.DataFrame(
        {
            "Study's taxon": mapping["label"],
            "% of reads": (100 * mapping["mean_share"]).round(2),
            "Model's taxon": mapping["model_taxon"].map(result.model_labels | {"": ""}),
            "Matched by": mapping["how"],
        }
    ).reset_index(drop=True)
