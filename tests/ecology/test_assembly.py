from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import taxaloom
from core.analyses.ecology.assembly import plan_assembly
from core.analyses.ecology.settings import AssemblyParams
from taxaloom import InputError
from tests.ecology.communities import assembled

PICANTE = Path(__file__).parent / "picante"
TWO_HABITATS = [0.15] * 9 + [0.85] * 9


def assembly(study, **settings):
    return taxaloom.ecology(study, analysis="assembly", **{"randomisations": 99} | settings)


def test_beta_mntd_and_beta_nti_are_picantes():
    study = taxaloom.read(PICANTE / "counts.csv", PICANTE / "tree.nwk")
    pairs = assembly(study, randomisations=1999).tables["pairs"]
    expected = pd.read_csv(PICANTE / "picante.csv")
    np.testing.assert_allclose(pairs["beta_mntd"], expected["beta_mntd"], rtol=1e-12)
    np.testing.assert_allclose(pairs["beta_nti"], expected["beta_nti"], atol=0.15)


def test_selection_is_found_only_where_relatives_have_like_needs():
    def selected(signal):
        pairs = assembly(assembled(0, TWO_HABITATS, signal=signal), compare="habitat")
        between = pairs.tables["pairs"].query("kind == 'Between groups'")
        return between["process"].str.endswith("selection").mean()

    assert selected(True) > 0.9
    assert selected(False) < 0.15


def test_pairs_of_one_subject_are_counted_apart_on_any_number_of_cores():
    study = assembled(1, TWO_HABITATS, subjects=np.arange(18) // 3)
    one, two = (assembly(study, compare="habitat", cores=n, cache=False) for n in (1, 2))
    assert all(table.equals(two.tables[name]) for name, table in one.tables.items())
    shares = one.tables["processes"].groupby("kind", sort=False)
    assert shares["pairs"].first().to_dict() == {
        "All pairs": 135,
        "habitat: at 0.15": 27,
        "habitat: at 0.85": 27,
        "Between groups": 81,
        "Within subjects": 18,
    }
    assert shares["share"].sum().tolist() == pytest.approx([1] * 5)
    assert "135 pairs of samples from different subjects" in one.summary


def test_samples_with_the_same_taxa_have_no_beta_nti():
    study = assembled(2, TWO_HABITATS)
    values = study.values.copy()
    values[1] = 50 * (values[0] > 0)
    pairs = assembly(replace(study, values=values).with_new_totals()).tables["pairs"]
    assert pairs.index[pairs["beta_nti"].isna()].tolist() == [0]
    assert not pairs["process"][0].endswith("selection")


def test_depth_that_goes_with_the_groups_is_evened_out():
    study = assembled(3, TWO_HABITATS, depths=np.repeat([500, 5000], 9))
    plan = plan_assembly(study, AssemblyParams(compare="habitat"))
    assert plan.parts["All samples"].totals.max() < 600


def test_what_the_tree_lacks_is_said_before_running():
    study = assembled(0, TWO_HABITATS)
    seen = study.with_taxa(study.prevalence > 0)
    rarest_first = [seen.taxa[n] for n in np.argsort(seen.mean_shares)]
    few, many = (
        replace(study, phylogeny=study.phylogeny.pruned(rarest_first[n:])) for n in (3, -10)
    )
    assert f"lacks 3 of the {seen.n_taxa} taxa" in plan_assembly(few, AssemblyParams()).cautions[0]
    for bad, message in (
        (many, f"lacks {seen.n_taxa - 10} of the {seen.n_taxa} taxa"),
        (replace(study, phylogeny=None), "βNTI needs a phylogenetic tree of the 400 taxa"),
        (replace(study, scale="proportions"), "needs read counts"),
        (replace(study, values=study.values + 1).with_new_totals(), "only 0 of the 400 taxa"),
    ):
        with pytest.raises(InputError, match=message):
            plan_assembly(bad, AssemblyParams())
