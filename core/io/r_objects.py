"""Studies, tables and trees in .rds and .RData files."""

import struct
from dataclasses import replace
from itertools import chain

import numpy as np
from rdata.parser import RObjectType
from scipy.sparse import csc_array

from core.base.arrays import Floats
from core.base.errors import InputError, listing
from core.base.tree import Tree
from core.io import limits
from core.io.cells import Cells
from core.io.fixed_tables import fixed_table
from core.io.metadata import distinct_names
from core.io.numbers import Texts
from core.io.r_values import RValue, parse
from core.io.sheet import Sheet
from core.io.skipping import NoTableError, Skipped
from core.io.table import Table
from core.io.trees import NamedTree, tree_of

Part = Sheet | Table | NamedTree | Skipped
Columns = dict[str, list[str]]
_DAMAGE = (
    *(struct.error, ValueError, LookupError, TypeError, AttributeError, AssertionError),
    *(RuntimeError, ArithmeticError, NameError),
)
_WANTED = "a phyloseq or TreeSummarizedExperiment object, a matrix or a data frame"


def read_r_file(name: str, content: bytes) -> list[Part]:
    """Read the one object of an .rds, or each of a workspace's or of a plain list's."""
    is_workspace = content.startswith(b"RD")
    if not content[5 * is_workspace :].startswith(b"X\n"):
        raise InputError("R saved it as text. Save it again, without ascii = TRUE.")
    try:
        top = parse(content[5 * is_workspace + 2 :])
        objects = _unlisted(list(top.items()) if is_workspace else [("", top)])
        limits.check_count(len(objects), limits.MAX_FILES, "objects")
        titles = distinct_names([title for title, _ in objects])
        parts = [
            _part(name if len(objects) == 1 else f"{name} [{title}]", value, name)
            for title, (_, value) in zip(titles, objects, strict=True)
        ]
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            "It is an R file, but damaged, cut short, or of a kind that cannot be read without R. "
            "Save the study alone, with saveRDS(), and copy it again."
        ) from error
    if all(isinstance(part, Skipped) for part in parts):
        classes = dict.fromkeys(_class_of(value) for _, value in objects)
        raise NoTableError(f"It holds R objects of the class {listing(classes)}. Save {_WANTED}.")
    return parts


def _unlisted(objects: list[tuple[str, RValue]]) -> list[tuple[str, RValue]]:
    found = []
    for title, value in objects:
        inner = list(value.items()) if _class_of(value) == "list" else []
        named = [(f"{title}${own or n}".lstrip("$"), v) for n, (own, v) in enumerate(inner, 1)]
        found += named or [(title, value)]
    return found


def _class_of(value: RValue) -> str:
    plain = {RObjectType.VEC: "list", RObjectType.CLO: "function", RObjectType.STR: "character"}
    return next(
        iter(value.classes), plain.get(value.type, "numeric" if value.is_numeric else "other")
    )


def _part(name: str, value: RValue, file: str) -> Part:
    if value["otu_table"] or "otu_table" in value.classes:
        return replace(_phyloseq(name, value), workbook=file)
    if value["assays"] and value["colData"]:
        return replace(_experiment(name, value), workbook=file)
    if "phylo" in value.classes:
        return NamedTree(name, _tree(value))
    ids, columns = _frame(value)
    if not columns or len(next(iter(columns.values()))) < 2 or len(columns) + bool(ids) < 2:
        return Skipped(name, f"an R object of the class {_class_of(value)}")
    columns = {"": ids} | columns if ids else columns
    cells = Cells.from_rows(chain([list(columns)], zip(*columns.values(), strict=True)))
    return Sheet(name, cells, np.arange(len(cells)) + 1, workbook=file)


def _phyloseq(name: str, study: RValue) -> Table:
    table = study["otu_table"] or study
    values, (rows, columns) = _matrix(table), _dimnames(table)
    if table["taxa_are_rows"].numbers()[0]:
        values, rows, columns = values.T, columns, rows
    found = fixed_table(
        name,
        values,
        rows,
        columns,
        _in_order(*_frame(study["sam_data"]), rows),
        _in_order(*_frame(study["tax_table"]), columns),
    )
    return replace(found, tree=_tree(study["phy_tree"]) if study["phy_tree"] else None)


def _experiment(name: str, study: RValue) -> Table:
    holder = study["assays"]
    listed = holder["data"] or dict(holder[".xData"].items())["data"]
    assays = dict(listed["listData"].items())
    if not assays:
        raise InputError("Its experiment has no assay. Save one that holds the counts.")
    chosen = "counts" if "counts" in assays else next(iter(assays))
    values, ranges = _matrix(assays[chosen]).T, study["rowRanges"]
    taxa = [*(study["NAMES"] or ranges["partitioning"]["NAMES"]).texts()]
    samples, metadata = _frame(study["colData"])
    lineages = _frame(ranges["elementMetadata"] or study["elementMetadata"])[1]
    own_taxa, own_samples = _dimnames(assays[chosen])
    table = fixed_table(name, values, samples or own_samples, taxa or own_taxa, metadata, lineages)
    if others := [title for title in assays if title != chosen]:
        note = f"{name}: used the assay {listing([chosen])}, and not {listing(others)}."
        table = replace(table, notes=(*table.notes, note))
    for title, saved in study["rowTree"].items():
        tree, links = _tree(saved), _frame(study["rowLinks"])[1]
        trees = links.get("whichTree") or [title] * values.shape[1]
        tips = {
            taxon: tree.tips[tip]
            for taxon, tip, own in zip(table.taxonomy.index, links["nodeLab"], trees, strict=True)
            if own == title and tip in tree.tips
        }
        return replace(table, tree=replace(tree, tips=tips) if tips else None)
    return table


def _shape(matrix: RValue) -> tuple[int, int]:
    rows, columns = map(int, (matrix["dim"] or matrix["Dim"]).numbers())
    limits.check_shape(rows, columns)
    return rows, columns


def _matrix(matrix: RValue) -> Floats:
    if "dgCMatrix" in matrix.classes:
        parts = matrix["x"].numbers(), matrix["i"].value, matrix["p"].value
        sparse = csc_array(parts, shape=_shape(matrix))
        sparse.check_format(full_check=True)
        return sparse.toarray()
    if not (matrix["dim"] and matrix.is_numeric):
        raise InputError(
            f"Its abundances are of the class {_class_of(matrix)}. Save them as a numeric matrix."
        )
    return matrix.numbers().reshape(_shape(matrix), order="F")


def _dimnames(matrix: RValue) -> tuple[list[str], list[str]]:
    sides = [[*side.texts()] for _, side in (matrix["dimnames"] or matrix["Dimnames"]).items()]
    rows, columns = sides or ([], [])
    return rows, columns


def _frame(value: RValue) -> tuple[list[str], Columns]:
    """Return the row names, if they are not mere numbers, and the plain columns, of any table."""
    cells: list[tuple[str, Texts]] = []
    if value["listData"] or "data.frame" in value.classes:
        names = value["rownames"] or value["row.names"]
        ids = [*names.texts()]
        if names.is_numeric and ("" in ids or ids == [str(n + 1) for n in range(len(ids))]):
            ids = []
        plain = ((t, c) for t, c in (value["listData"] or value).items() if c.is_vector)
        cells = [(title, column.texts()) for title, column in plain if not column["dim"]]
    elif "dgCMatrix" in value.classes or (value.is_vector and len(value["dim"].texts()) == 2):
        (ids, titles), shape = _dimnames(value), _shape(value)
        if value.is_vector:
            texts = value.texts().reshape(shape, order="F")
        else:
            texts = np.vectorize("{:.17g}".format, [object])(_matrix(value))
        cells = list(zip(titles, texts.T, strict=False))
    else:
        return [], {}
    titles = distinct_names([title for title, _ in cells])
    return ids, {title: texts.tolist() for title, (_, texts) in zip(titles, cells, strict=True)}


def _in_order(ids: list[str], columns: Columns, wanted: list[str]) -> Columns:
    row_of = {name: row for row, name in enumerate(ids)}
    return {
        title: [texts[row_of[name]] if name in row_of else "" for name in wanted]
        for title, texts in columns.items()
    }


def _tree(saved: RValue) -> Tree:
    """ape numbers the tips from 1 and then the root, and lists the edges in any order."""
    parts = dict(saved.items())
    edges, labels = _matrix(parts["edge"]).astype(int).tolist(), parts["tip.label"].texts()
    given = parts["edge.length"].numbers() if parts.get("edge.length") else [np.nan] * len(edges)
    children: dict[int, list[tuple[int, float]]] = {}
    for (parent, child), length in zip(edges, given, strict=True):
        children.setdefault(parent, []).append((child, length))
    parents, lengths, tips = list[int](), list[float](), []
    waiting = [(len(labels) + 1, np.nan, -1)]
    while waiting:
        node, length, parent = waiting.pop()
        if node <= len(labels):
            tips.append((labels[node - 1], len(parents)))
        else:
            waiting += [(*child, len(parents)) for child in reversed(children.pop(node))]
        parents.append(parent)
        lengths.append(length)
    return tree_of(parents, lengths, tips)
