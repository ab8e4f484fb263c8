"""Tables with a row for each sample and taxon, as from phyloseq's psmelt."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from core.base.arrays import Ints
from core.base.dataset import Scale
from core.base.errors import InputError, listing, quote
from core.io import names
from core.io.cells import Cells
from core.io.fixed_tables import fixed_table
from core.io.limits import check_shape
from core.io.metadata import distinct_names, usual_spellings
from core.io.sheet import Sheet
from core.io.table import Table
from core.io.taxpasta import from_taxpasta

_AMOUNTS = (
    re.compile(r"counts?|reads|read[\s_.]?counts?|abundances?", re.IGNORECASE),
    re.compile(r"rel(?:ative)?[\s_.-]?abund(?:ance)?|value|n|proportion|percent", re.IGNORECASE),
)


def long_columns(sheet: Sheet) -> tuple[int, int, int] | None:
    """Return the columns of the sample, the taxon and the amount, if samples and taxa repeat."""
    header = sheet.header
    if len(header) > len(sheet.cells) + 200:
        return None

    def matching(pattern: re.Pattern[str]) -> list[int]:
        return [place for place, title in enumerate(header) if pattern.fullmatch(title)]

    def distinct(column: int) -> int:
        return len(np.unique(sheet.cells.codes[1:, column]))

    amounts = [
        column
        for pattern in _AMOUNTS
        for column in matching(pattern)
        if np.mean(sheet.cells[1:, column].kind() == Cells.NUMBER_KIND) > 0.5
    ]
    samples, taxa = matching(names.SAMPLE_ID), matching(names.TAXON_ID) or matching(names.RANK)
    if not (amounts and samples and taxa):
        return None
    sample, taxon = max(samples, key=distinct), max(taxa, key=distinct)
    repeats = distinct(taxon) > 1 and max(distinct(sample), distinct(taxon)) < len(sheet.cells) - 1
    return (
        (sample, taxon, amounts[0])
        if repeats and distinct(sample) <= len(sheet.cells) / 2
        else None
    )


def read_long(sheet: Sheet, columns: tuple[int, int, int], scale: Scale | None) -> Table:
    """Widen it. A pair with no row is 0, and other columns go with whichever they describe."""
    body, titles = sheet.cells[1:], distinct_names(sheet.header)
    sample, taxon, amount = columns
    body, respelt = _spelt_alike(body, sample, taxon)
    ranks = [column for column, title in enumerate(titles) if names.RANK.fullmatch(title)]
    sample_of, sample_rows = _groups(body, [sample])
    ranks = [
        column
        for column in ranks
        if _follows(body, column, 0 * sample_of)
        or not _follows(body, column, sample_rows[sample_of])
    ]
    taxon_of, taxon_rows = _groups(body, [taxon, *ranks] if taxon in ranks else [taxon])
    check_shape(len(sample_rows), len(taxon_rows))
    amounts = body[:, amount].abundances(scale)
    for faulty, problem in (
        (~(amounts >= 0), f"has no {quote(titles[amount])} of 0 or more. Put a number there"),
        (
            pd.Index(sample_of * len(taxon_rows) + taxon_of).duplicated(),
            "repeats an earlier line's sample and taxon. Keep one line for each, or add them up",
        ),
    ):
        if faulty.any():
            raise InputError(f"Line {sheet.lines[faulty.argmax() + 1]:,} {problem}.")
    values = np.zeros((len(sample_rows), len(taxon_rows)))
    values[sample_of, taxon_of] = amounts
    metadata, details, unused = {}, {}, []
    for column, title in enumerate(titles):
        if column in (sample, amount) or (column == taxon and taxon not in ranks):
            continue
        if column not in ranks and _follows(body, column, sample_rows[sample_of]):
            metadata[title] = body[sample_rows, column].text()
        elif _follows(body, column, taxon_rows[taxon_of]):
            details[title] = body[taxon_rows, column].text()
        elif sheet.header[column]:
            unused.append(title)
    samples, taxa = body[sample_rows, sample].text(), body[taxon_rows, taxon].text()
    ranks_of_taxpasta = details.pop("rank_lineage", None)
    table = fixed_table(sheet.name, values, samples, [t or "NA" for t in taxa], metadata, details)
    if titles[taxon] == "taxonomy_id":
        more = {"rank_lineage": ranks_of_taxpasta} if ranks_of_taxpasta else {}
        table = from_taxpasta(table, details | more)
    note = (
        f"{sheet.name} has a row for each sample and taxon, whose {quote(titles[amount])} is used"
    )
    note += f"; {listing(unused)} describe neither, and are left out." if unused else "."
    return replace(table, notes=(*sheet.notes, note, *respelt, *table.notes))


def _spelt_alike(body: Cells, sample: int, taxon: int) -> tuple[Cells, list[str]]:
    """Ids that differ only in how they were typed are one, unless that would repeat a pair."""
    codes, merged = body.codes.copy(), []
    for column in (sample, taxon):
        texts = body[:, column].text()
        code_of = dict(zip(texts, codes[:, column], strict=True))
        for text, usual in usual_spellings(texts).items():
            if text != usual:
                codes[codes[:, column] == code_of[text], column] = code_of[usual]
                merged.append(f"{text} → {usual}")
    if not merged or pd.DataFrame(codes[:, [sample, taxon]]).duplicated().any():
        return body, []
    return replace(body, codes=codes), [f"Merged spellings among the ids: {listing(merged)}."]


def _groups(body: Cells, columns: list[int]) -> tuple[Ints, Ints]:
    """Return each row's group by some columns, and each group's first row, in order of name."""
    keys = pd.DataFrame(body.texts[body.codes[:, columns]])
    groups = keys.groupby(list(keys.columns)).ngroup().to_numpy()
    return groups, np.unique(groups, return_index=True)[1]


def _follows(body: Cells, column: int, first_rows: Ints) -> bool:
    texts = body.texts[body.codes[:, column]]
    return bool((texts == texts[first_rows]).all())
