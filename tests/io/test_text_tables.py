import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base.errors import InputError
from tests.helpers import study_of

SMALL = "sample,OTU1,OTU2,OTU3\nA,5,0,1200\nB,7,3,0\nC,0,4,900\n"
VALUES = [[5, 0, 1200], [7, 3, 0], [0, 4, 900]]

words = st.text("abcxyzéñµ ,;\"'<=.-_", max_size=6)


@given(
    st.integers(0, 10**6),
    st.lists(words, min_size=3, max_size=12),
    st.lists(words, min_size=3, max_size=12),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.booleans(),
    st.booleans(),
)
def test_any_table_reads_back_exactly(seed, rows, columns, delimiter, end, encoding, flip, zipped):
    samples = [f"Sample{i}{word}".strip() for i, word in enumerate(rows)]
    taxa = [f"Bacteroides{i}{word}".strip() for i, word in enumerate(columns)]
    values = np.random.default_rng(seed).integers(2, 5000, (len(samples), len(taxa)))
    frame = pd.DataFrame(values, samples, taxa)
    frame = frame.T if flip else frame
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(
        [["", *frame.columns], *frame.itertuples()]
    )
    content = text.getvalue().encode(encoding)
    dataset = study_of({"t": gzip.compress(content) if zipped else content}).dataset
    assert (dataset.samples, dataset.taxa) == (samples, taxa)
    np.testing.assert_array_equal(dataset.values, values)


@given(st.one_of(st.binary(max_size=200), st.text('01.,;\t\n" #aS-|_', max_size=60)))
def test_nonsense_is_read_or_explained_and_never_crashes(content):
    try:
        outcome = study_of({"odd.csv": content}).dataset.values.min() >= 0
    except InputError as error:
        outcome = "odd.csv" in str(error) or "proportions" in str(error)
    assert outcome


@pytest.mark.parametrize(
    "text",
    [
        SMALL.replace(",", " "),
        SMALL.replace(",", "   "),
        SMALL.removeprefix("sample,"),
        '"OTU1" "OTU2" "OTU3"\n"A" 5 0 1200\n"B" 7 3 0\n"C" 0 4 900\n',
        SMALL.replace("\n", ",\n"),
        "sep=,\n" + SMALL,
        "Table S1,,,\n,,,\n" + SMALL + "\nExported from the lab database,,,\n",
        "# Constructed from biom file\n#" + SMALL,
        SMALL.replace("1200", '"1,200"'),
        SMALL.replace(",", ";").replace("1200", "1.200"),
        SMALL.replace(",", ";").replace("1200", "1 200,0"),
        SMALL.replace("1200", "1.2E+03"),
        SMALL.replace(",0", ","),
        SMALL + "Total,12,7,2100\n",
        "sample,OTU1,OTU2,OTU3,Sum\nA,5,0,1200,1205\nB,7,3,0,10\nC,0,4,900,904\n",
        ",sample,OTU1,OTU2,OTU3\n1,A,5,0,1200\n2,B,7,3,0\n3,C,0,4,900\n",
        "group,sample,OTU1,OTU2,OTU3\nx,A,5,0,1200\nx,B,7,3,0\ny,C,0,4,900\n",
        "#OTU ID\tA\tB\tC\ttaxonomy\nOTU1\t5\t7\t0\tk__X;p__Y\n"
        "OTU2\t0\t3\t4\nOTU3\t1200\t0\t900\tk__X\n",
        "diet,x,x,x\notu,A,B,C\nOTU1,5,7,0\nOTU2,0,3,4\nOTU3,1200,0,900\n",
        "label\tGroup\tnumOtus\tOTU1\tOTU2\tOTU3\n0.01\tA\t3\t5\t0\t1200\n0.01\tB\t3\t7\t3\t0\n"
        "0.01\tC\t3\t0\t4\t900\n0.03\tA\t2\t5\t1200\n0.03\tB\t2\t7\t3\n0.03\tC\t2\t0\t904\n",
        "name,taxonomy_id,taxonomy_lvl,A_num,A_frac,B_num,B_frac,C_num,C_frac\n"
        "OTU1,11,S,5,.1,7,.7,0,0\nOTU2,12,S,0,0,3,.3,4,.1\nOTU3,13,S,1200,.9,0,0,900,.9\n",
    ],
)
def test_layouts_and_spellings_give_the_clean_result(text):
    dataset = study_of({"t": text}).dataset
    assert (dataset.samples, dataset.taxa) == (list("ABC"), ["OTU1", "OTU2", "OTU3"])
    assert dataset.values.tolist() == VALUES


@pytest.mark.parametrize("flip", [False, True])
def test_ids_stay_text(flip):
    ids = ["007", "1e5", "NA", "1.10", "#4"]
    frame = pd.DataFrame(np.arange(15).reshape(5, 3), ids, ["OTU1", "OTU2", "OTU3"])
    metadata = "id,site\n" + "".join(f"{name},x{name}\n" for name in reversed(ids))
    dataset = study_of({"t": frame.T if flip else frame, "m": metadata}).dataset
    assert dataset.metadata["site"].to_dict() == {name: f"x{name}" for name in ids}


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("with_ids", [False, True])
def test_labels_among_the_taxa_become_metadata(tables, counts, flip, with_ids):
    table = counts.assign(scabby=(tables["metadata"]["status"] == "healthy").astype(int))
    table.insert(30, "field", tables["metadata"]["site"])
    text = table.T.to_csv(header=with_ids) if flip else table.to_csv(index=with_ids)
    dataset = study_of({"t": text}).dataset
    np.testing.assert_array_equal(dataset.values, counts)
    assert dataset.metadata.columns.tolist() == ["field", "scabby"]


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("values", [[1, 2], [-0.5, 2.25, 7.1, 3], ["clean", "scab"]])
def test_codes_measurements_and_words_at_either_end_are_labels(counts, values, first):
    counts.insert(0 if first else 60, "tuber", np.resize(values, 200))
    dataset = study_of({"t": counts.to_csv(index=False)}).dataset
    assert (dataset.n_taxa, dataset.scale) == (60, "counts")
    assert dataset.metadata["tuber"][: len(values)].tolist() == values


def test_a_sparse_last_row_is_no_footer():
    header = "taxon," + ",".join(f"S{n}" for n in range(12))
    dataset = study_of(
        {"t": f"{header}\nOTU1{',5' * 12}\nOTU2{',6' * 12}\nNew species,3{',' * 11}\n"}
    ).dataset
    assert dataset.taxa[-1] == "New species"


def test_measurements_alone_are_not_taken_for_abundances(tables):
    soil = tables["metadata"].assign(
        pH=np.linspace(5, 8, 200), nitrate=np.linspace(2, 90, 200), clay=1.5
    )
    with pytest.raises(InputError, match="no abundance table"):
        study_of({"soil.csv": soil})


def test_a_rare_taxon_at_the_end_stays_a_taxon(counts):
    counts["Rare"] = np.arange(200) < 6
    assert study_of({"t": counts.astype(int)}).dataset.n_taxa == 61


def test_each_judgement_can_be_corrected(counts):
    files = {"t": counts.assign(response=3, mass=np.arange(200))}
    assert study_of(files).dataset.taxa[-1] == "mass"
    corrected = study_of(files, label_columns=["mass"], taxon_columns=["response"]).dataset
    assert (corrected.taxa[-1], corrected.metadata.columns.tolist()) == ("response", ["mass"])
    assert study_of({"t": counts}, samples_in={"t": "columns"}).dataset.n_samples == 60
    assert study_of({"t": counts + 0.2}).dataset.scale == "other"
    np.testing.assert_array_equal(
        study_of({"t": counts + 0.2}, scale="counts").dataset.values, counts
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALL.replace("3,0", "many,0"), "row “B”, column “OTU2” holds “many”"),
        (SMALL.replace("3,0", "-3,0"), "row “B”, column “OTU2” holds “-3”.*negative"),
        (SMALL.replace("3,0", ",0"), "row “B”, column “OTU2” is empty"),
        ("otu,A,B,C\nOTU1,1,inf,0\nOTU2,1,2,3\nOTU3,0,2,3\n", "row “OTU1”, column “B”"),
        (SMALL.replace("C,", "A,"), "repeats 1 sample id: “A”"),
        (SMALL.replace("OTU3", "OTU1"), "repeats 1 taxon id: “OTU1”"),
        (SMALL.replace("B,", ","), "sample in place 2, after “A”, has no id"),
        (SMALL[:-5], "Line 4 stops after 3 of its 4 cells"),
        (SMALL.replace("A,", '"A,'), "Line 2 has a quotation mark"),
        ("sample;OTU1;OTU2\nA;1,234;2,500\nB;3,100;0\n", "decimals or thousands"),
        ("sample;OTU1;OTU2\nA;1,5;2.5\nB;3;0\n", "different decimal marks"),
        ("sample,OTU1,OTU2\nA,0,0\nB,0,0\n", "Every abundance in it is 0"),
        (",a,b,c\nd,1,2,3\ne,2,3,1\nf,3,1,2\n", "rows or the columns"),
        ("sample,OTU1,OTU2\n", "no table"),
        ("10.5\t90\t90\tU\t0\tunclassified\n89.5\t900\t5\tR\t1\troot\n", "cut short"),
        ("\n\n", "nothing in it"),
        (">read1\nACGTACGT\n", "holds sequences"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "holds a picture"),
        (b"\7\0\0\1", "binary data"),
    ],
)
def test_bad_tables_name_the_file_and_the_cause(text, message):
    with pytest.raises(InputError, match=f"^bad.csv: .*{message}"):
        study_of({"bad.csv": text})
