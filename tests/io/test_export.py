import biom
import numpy as np
import pandas as pd
import pytest

import taxaloom
from taxaloom.cli import main
from tests.helpers import dataset_of, study_of


@pytest.mark.parametrize("as_shares", [False, True])
def test_the_biom_and_the_tables_each_give_the_filtered_study_back(tables, tmp_path, as_shares):
    counts = tables["counts"]
    metadata = tables["metadata"].assign(**{"é/x": np.where(np.arange(200) % 3, "007", None)})
    files = {
        "counts.csv": counts.div(counts.sum(axis=1), axis=0) if as_shares else counts,
        "metadata.csv": metadata,
        "taxonomy.csv": tables["taxonomy"],
        "tree.nwk": f"({','.join(f'{name}:0.1' for name in counts)});",
    }
    export = taxaloom.export(study_of(files).dataset, where=["site=north"], min_prevalence=56)
    wanted = export.dataset.with_new_totals()
    assert (wanted.n_samples, wanted.n_taxa < 60) == (56, True)
    taxaloom.save(export, tmp_path)
    opened = biom.load_table(str(tmp_path / "table.biom"))
    np.testing.assert_array_equal(opened.matrix_data.T.toarray(), wanted.values)
    assert opened.metadata(axis="observation")[0]["taxonomy"][1].startswith("p__Simulated")
    for names in ("table.biom tree.nwk", "table.tsv metadata.tsv taxonomy.tsv tree.nwk", "."):
        again = taxaloom.read(*(tmp_path / name for name in names.split()))
        np.testing.assert_allclose(again.values, wanted.values, rtol=1e-14)
        pd.testing.assert_frame_equal(again.metadata, wanted.metadata)
        pd.testing.assert_frame_equal(again.taxonomy, wanted.taxonomy)
        assert again.tree.newick() == wanted.tree.newick()


def test_the_command_exports_a_bare_table_and_two_kingdoms_apart(counts, tmp_path):
    files = [tmp_path / "16S.csv", tmp_path / "ITS.csv"]
    counts.iloc[:, :40].to_csv(files[0])
    counts.iloc[:, 40:].to_csv(files[1])
    assert main(["export", *map(str, files), f"--out={tmp_path / 'out'}"]) == 0
    assert (
        taxaloom.read(tmp_path / "out/table-2.biom")
        .to_frame()
        .equals(dataset_of(counts.iloc[:, 40:]).to_frame())
    )
