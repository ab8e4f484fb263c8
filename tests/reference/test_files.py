"""Real files, as users bring them."""

import io
import json
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import taxaloom
from core.study.ranks import at_rank
from taxaloom.cli import main
from tests.helpers import AS_IT_IS, study_of


def test_every_example_gives_its_known_figures_and_roles_in_any_order(shared):
    examples = json.loads((shared / "formats/manifest.json").read_text())
    assert len(examples) >= 17
    for example in examples:
        for files in permutations(example["files"]):
            found = taxaloom.inspect(*(shared / "formats" / file for file in files))
            assert {k: found[k] for k in example["expected"]} == pytest.approx(
                example["expected"]
            ), files
        for file, (role, *_) in example["files"].items():
            roles = [f["role"] for f in found["files"] if f["name"].startswith(file.split("/")[-1])]
            assert role.removeprefix("sample-") in roles, file


def test_every_pipelines_output_gives_its_known_figures_as_files_and_as_a_folder(shared, capsys):
    examples = json.loads((shared / "formats/pipelines/manifest.json").read_text())
    assert len(examples) >= 15
    for example in examples:
        files = [shared / "formats/pipelines" / file for file in example["files"]]
        for given in (files, files[::-1], [files[0].parent]):
            assert main(["inspect", "--json", *map(str, given)]) == 0
            found = json.loads(capsys.readouterr().out)
            assert {k: found[k] for k in example["expected"]} == pytest.approx(example["expected"])
        study = taxaloom.read(*files)
        for part in ("taxonomy", "metadata"):
            for row, cells in example.get(part, {}).items():
                assert getattr(study, part).loc[row, list(cells)].to_dict() == cells


def test_hickey_loses_its_totals_and_holds_proportions(shared):
    found = taxaloom.inspect(shared / "data/vaginal/hickey_formatted.csv")
    assert (found["n_samples"], found["n_taxa"], found["scale"]) == (457, 675, "proportions")
    assert set(found["set_aside"]) == {"groupTotal", "ReadTotals"}


def test_valencia_layout_keeps_labels_out_of_the_taxa(shared):
    dataset = taxaloom.read(shared / "data/vaginal/formatted_60_test.csv")
    assert dataset.n_taxa == 199
    assert dataset.metadata.columns.tolist() == ["read_count", "HC_subCST"]


@pytest.mark.parametrize("rank", ["phylum", "class", "order"])
def test_potato_without_ids_gives_the_same_table_and_labels(shared, rank):
    potato = shared / "data/potato"
    bare = taxaloom.read(potato / f"original/da_{rank}_count_scabpit.csv")
    named = taxaloom.read(potato / f"{rank}.csv", potato / "metadata.csv")
    np.testing.assert_array_equal(bare.values, named.values)
    assert bare.metadata["response"].tolist() == named.metadata["pitted_scab"].tolist()


def workbook(table):
    buffer = io.BytesIO()
    table.to_excel(buffer, startrow=2, startcol=1)
    return buffer.getvalue()


SAVINGS = {
    "semicolons": lambda t: t.astype(float).to_csv(sep=";", decimal=","),
    "utf-16": lambda t: t.to_csv(sep="\t").encode("utf-16"),
    "windows-1252": lambda t: f"Échantillons du Minnesota\r\n{t.to_csv()}".encode("cp1252"),
    "title": lambda t: f"Potato soil, 2021\n\n{t.to_csv()}",
    "blank rows": lambda t: t.to_csv().replace("\n", "\n\n,,,\n", 20),
    "stray spaces": lambda t: t.to_csv().replace(",", " , "),
    "transposed": lambda t: t.T.rename_axis("sample_id").to_csv(),
    "workbook": workbook,
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_potato_saved_another_way_gives_the_same_network(shared, saving):
    path = shared / "data/potato/order.csv"
    saved = study_of({"order": SAVINGS[saving](pd.read_csv(path, index_col=0))}).dataset
    assert taxaloom.network(saved, cache=False).edges.equals(taxaloom.network(path).edges)


@pytest.mark.parametrize(
    "table",
    [
        "amgut/counts.csv",
        "ibd_gevers/counts.csv.gz",
        "ts_bucci_cdiff/counts.csv.gz",
        "potato/class.csv",
    ],
)
def test_orientation_is_found_from_the_numbers_alone(shared, table):
    values = pd.read_csv(shared / "data" / table, index_col=0).to_numpy()
    for layout, frame in (("rows", pd.DataFrame(values)), ("columns", pd.DataFrame(values.T))):
        study = study_of({"table": frame.add_prefix("c").add_prefix("r", axis=0)})
        assert study.sheets[0].samples_in == layout


def test_two_exports_of_one_study_agree_at_a_rank(shared):
    artifacts = taxaloom.read(*(shared / "formats/qiime2-qza/moving-pictures").iterdir())
    barplot = taxaloom.read(shared / "formats/qiime2-barplot-csv/dokdo-level6/level-6.csv")
    first, second = (at_rank(dataset, "phylum").to_frame() for dataset in (artifacts, barplot))
    pd.testing.assert_frame_equal(first, second, check_like=True)


def test_reads_that_stop_at_a_higher_rank_count_there(shared):
    path = shared / "formats/bracken-kraken/kraken2-mpa-merged/example_kraken2_merge.txt"
    dataset, rows = taxaloom.read(path), pd.read_csv(path, sep="\t", index_col=0)
    assert at_rank(dataset, "domain").values.sum() == 24_789_595
    phyla = at_rank(dataset, "phylum").to_frame()
    assert phyla["Proteobacteria"].tolist() == rows.loc["d__Bacteria|p__Proteobacteria"].tolist()


def test_alpha_diversity_and_permanova_match_vegan(shared):
    potato, reference = shared / "data/potato", shared / "reference/potato_phylum"
    result = taxaloom.explore(
        potato / "phylum.csv", potato / "metadata.csv", outcome="pitted_scab", **AS_IT_IS
    )
    expected = pd.read_csv(reference / "alpha_diversity.csv", index_col=0)
    np.testing.assert_allclose(result.alpha[expected.columns], expected, rtol=1e-8)
    model = pd.read_csv(reference / "permanova_bray_curtis.csv").iloc[0]
    test = result.ordination.permanova
    assert [test.f, test.r2, test.p_value] == pytest.approx(model[["F", "R2", "Pr(>F)"]].tolist())
