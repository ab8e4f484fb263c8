import gzip
import io
import json

import biom
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest

import taxaloom
from core.base.errors import InputError
from core.io import limits
from tests.helpers import study_of, zip_of


def biom_table(counts):
    lineages = [{"taxonomy": ["k__Simulated", f"p__{name[4]}"]} for name in counts.columns]
    return biom.Table(counts.T.to_numpy(), counts.columns.tolist(), counts.index.tolist(), lineages)


def hdf5(counts, change=lambda file: None):
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        biom_table(counts).to_hdf5(file, "test")
        change(file)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name)
    return buffer.getvalue()


FORMATS = {
    "biom 1": lambda counts: biom_table(counts).to_json("test").encode(),
    "biom 2": hdf5,
    "qza": lambda c: zip_of({"u/metadata.yaml": "", "u/data/feature-table.biom": hdf5(c)}),
    "gzip": lambda counts: gzip.compress(counts.to_csv().encode()),
    "xlsx": lambda counts: workbook(notes=pd.DataFrame(), counts=counts),
}


@pytest.mark.parametrize("kind", FORMATS)
def test_a_container_is_known_by_its_content_and_refused_if_cut_short(counts, kind):
    content = FORMATS[kind](counts)
    dataset = study_of({"file.dat": content}).dataset
    assert (dataset.samples, dataset.taxa) == (counts.index.tolist(), counts.columns.tolist())
    np.testing.assert_array_equal(dataset.values, counts)
    with pytest.raises(InputError, match=r"^file\.dat: .*(again|damaged)"):
        study_of({"file.dat": content[: len(content) // 2]})


def test_a_workbook_gives_table_metadata_and_taxonomy(tables, simulated):
    sheets = {name: tables[name] for name in ("taxonomy", "counts", "metadata")}
    assert study_of({"s.xlsx": workbook(**sheets)}).dataset.fingerprint == simulated.fingerprint


def test_rival_abundance_sheets_need_a_choice(counts):
    files = {"s.xlsx": workbook(genus=counts, family=counts.iloc[:, :40])}
    with pytest.raises(InputError, match=r"s\.xlsx: Several sheets.*\[genus\].*\[family\]"):
        study_of(files)
    assert study_of(files, roles={"s.xlsx [genus]": "ignore"}).dataset.n_taxa == 40


def test_a_spreadsheet_error_is_not_taken_for_a_zero(counts):
    counts = (counts + 1).astype(object)
    counts.iloc[3, 4] = "#DIV/0!"
    with pytest.raises(InputError, match=r"“sample-004”, column “Sim-A05” holds “#DIV/0!”"):
        study_of({"s.xlsx": workbook(counts=counts)})


def far_cell():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zip_of({"u/metadata.yaml": "", "u/data/dna-sequences.fasta": ">a"}), "no feature table"),
        (zip_of({"word/document.xml": ""}), "not a table"),
        (json.dumps({"rows": [], "columns": [], "shape": [10**6, 10**6]}), "the limit is"),
        ('{"a":' * 100_000, "not a whole, valid BIOM"),
        (far_cell(), "the limit is"),
        ("a" + ",b" * 100_000 + "\nc" * 100_000, "the limit is|no table"),
    ],
    ids=["sequences", "document", "huge biom", "deep json", "far cell", "ragged"],
)
def test_wrong_kinds_and_huge_shapes_are_refused(content, message):
    with pytest.raises(InputError, match=message):
        study_of({"file": content})


def test_a_biom_file_may_not_point_elsewhere_or_outside_itself(counts, tmp_path):
    def link(file):
        file["elsewhere"] = h5py.ExternalLink(str(tmp_path / "other.h5"), "/")

    def overrun(file):
        file["sample/matrix/indices"][0] = 10**6

    with pytest.raises(InputError, match="refers to other files"):
        study_of({"t": hdf5(counts, link)})
    with pytest.raises(InputError, match="not a whole, valid BIOM"):
        study_of({"t": hdf5(counts, overrun)})


@pytest.mark.parametrize(
    ("limit", "kind", "message"),
    [
        ("MAX_FILE_BYTES", "gzip", "larger than"),
        *(("MAX_UNPACKED_BYTES", kind, "unpacks to") for kind in ("gzip", "qza", "xlsx", "biom 2")),
        *(("MAX_CELLS", kind, "the limit is") for kind in FORMATS),
    ],
)
def test_each_limit_holds_for_each_format(counts, tmp_path, monkeypatch, limit, kind, message):
    (tmp_path / "t").write_bytes(FORMATS[kind](counts))
    monkeypatch.setattr(limits, limit, 5000)
    with pytest.raises(InputError, match=message):
        taxaloom.read(tmp_path / "t")
