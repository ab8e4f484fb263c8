import numpy as np
import pytest

import taxaloom
from core.analyses.prediction.plan import plan_prediction
from core.analyses.prediction.settings import PredictParams
from tests.helpers import study_of


@pytest.mark.parametrize("as_shares", [False, True])
def test_two_ranks_of_one_table_are_not_merged(counts, as_shares):
    groups = np.append(np.arange(57) // 3, [19, 20, 21])
    table = counts.div(counts.sum(axis=1), axis=0) if as_shares else counts
    families = table.T.groupby(groups).sum().T.add_prefix("Family")
    both = study_of({"families.csv": families, "genera.csv": table}).dataset
    assert "at different ranks" in " ".join(both.notes)
    assert taxaloom.network(both).edges.equals(taxaloom.network(table).edges)
    assert taxaloom.explore(both, rank="families").dataset.taxa == [*families.columns]
    assert taxaloom.network(both, rank="families.csv").dataset.n_taxa == families.shape[1]


def test_a_model_of_one_rank_finds_its_table_among_the_new_ones(counts, tables):
    families = counts.T.groupby(np.arange(60) // 3).sum().T.add_prefix("Family")
    files = {"families.csv": families, "genera.csv": counts, "metadata.csv": tables["metadata"]}
    both, settings = study_of(files).dataset, {"outcome": "status", "folds": 2, "repeats": 1}
    model = taxaloom.predict(both, rank="families", model="forest", **settings)
    assert taxaloom.apply(both, model=model).dataset.taxa == [*families.columns]


@pytest.mark.parametrize("depth", [None, 2000])
def test_two_kingdoms_stay_together_even_when_rarefied_alike(counts, depth):
    parts = {"16S.csv": counts.iloc[:, :40], "ITS.csv": counts.iloc[:, 40:]}
    if depth:
        rng = np.random.default_rng(0)
        parts = {
            n: t * 0 + rng.multinomial(depth, t.div(t.sum(axis=1), axis=0))
            for n, t in parts.items()
        }
    assert taxaloom.network(study_of(parts).dataset).dataset.n_taxa == 60


def test_the_potato_ranks_are_told_apart_and_a_search_still_compares_them(shared):
    files = [
        shared / f"data/potato/{name}.csv" for name in ("phylum", "order", "class", "metadata")
    ]
    study = taxaloom.read(*files)
    assert taxaloom.explore(study, organelles="keep").dataset.n_taxa == 189
    plan = plan_prediction(
        study, PredictParams(outcome="pitted_scab", search=True, organelles="keep")
    )
    assert sorted(table.n_taxa for table in plan.tables.values()) == [38, 99, 189]
