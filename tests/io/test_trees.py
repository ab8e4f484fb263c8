import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skbio import TreeNode

import taxaloom
from core.base.errors import InputError
from core.io.trees import read_newick
from tests.helpers import study_of

COUNTS = "sample,OTU1,OTU2,OTU 3\nS1,30,1,0\nS2,25,4,9\nS3,40,2,0\n"


def random_newick(names, rng):
    clades = ["'" + name.replace("'", "''") + "'" for name in names]
    while len(clades) > 1:
        rng.shuffle(clades)
        size = rng.integers(2, 4)
        joined = ",".join(f"{clade}:{rng.random():.3f}" for clade in clades[:size])
        clades = [f"({joined}){rng.integers(100)}[&note]\n", *clades[size:]]
    return clades[0] + ";"


@given(st.sets(st.text("ab _'(),:;é", min_size=1, max_size=4), min_size=3), st.integers(0, 999))
def test_pruning_and_writing_keep_the_distances_that_scikit_bio_finds(names, seed):
    names = [f"x{name}x" for name in sorted(names)]
    text = random_newick(names, np.random.default_rng(seed))
    kept = names[::2]
    whole, pruned = (
        TreeNode.read(io.StringIO(own), format="newick")
        for own in (text, read_newick(text).pruned(kept).newick())
    )
    assert {tip.name for tip in pruned.tips()} == set(kept)
    np.testing.assert_allclose(*(own.cophenet(kept).data for own in (whole, pruned)))
    assert pruned.find(kept[0]).depth() == pytest.approx(whole.find(kept[0]).depth())


def test_a_ladder_of_any_depth_is_read():
    text = "(" * 5000 + "t" + "".join(f",t{n}:1.0):1.0" for n in range(5000)) + ";\n"
    assert read_newick(text).newick() == text


def test_a_tree_follows_the_filters_and_no_sum():
    files = {"counts.csv": COUNTS, "unrooted.nwk": "(OTU1,OTU2,OTU_3);"}
    study = study_of(files | {"tree": "((OTU1:1,other:1):1,(OTU2:1,OTU_3:2):4);"})
    assert [sheet.role for sheet in study.sheets] == ["abundance", "tree", "ignore"]
    assert "holds 3 of the 3 taxa" in " ".join(study.dataset.notes)
    filtered = taxaloom.export(study.dataset, min_prevalence=2).dataset
    assert filtered.tree.newick() == "(OTU1:2.0,OTU2:5.0);\n"
    assert study.dataset.fingerprint != study_of(files).dataset.fingerprint


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a:1,b:2);", "Its tips .* match none of the taxa"),
        ("((OTU1,OTU2),OTU", "does not end in a semicolon"),
        ("((OTU1,OTU2);", "breaks off"),
        ("(OTU1:x,OTU2);", "no branch length"),
        ("(OTU1,OTU1);", "two tips called"),
    ],
)
def test_a_bad_tree_is_named(text, message):
    with pytest.raises(InputError, match=rf"^t\.nwk: .*{message}"):
        study_of({"counts.csv": COUNTS, "t.nwk": text})
