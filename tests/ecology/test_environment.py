from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import taxaloom
from core.study.distances import Distance
from taxaloom import InputError
from taxaloom.cli import main
from tests.ecology.communities import random_tree
from tests.helpers import dataset_of

PICANTE = Path(__file__).parent / "picante"


def soil(seed=0, n=48, ph_effect=1.0, **more):
    """pH raises Taxon0 to Taxon4, and the upper shelf Taxon5 to Taxon19. Salt follows the shelf."""
    rng = np.random.default_rng(seed)
    is_upper, ph = np.arange(n) % 2 == 0, rng.normal(0, 1, n)
    logs = rng.normal(np.repeat([4, 0], [40, 20]), 0.4, (n, 60))
    logs[:, :5] += ph_effect * ph[:, None]
    logs[:, 5:20] += np.outer(is_upper, np.resize([1, -1], 15))
    counts = rng.multinomial(3000, np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True))
    table = pd.DataFrame(counts).add_prefix("Taxon").rename(index="s{}".format)
    columns = {
        "pH": 6 + ph,
        "salt": is_upper + rng.normal(0, 0.15, n),
        "shelf": np.where(is_upper, "upper", "lower"),
    }
    return dataset_of(table, pd.DataFrame(columns | more, table.index))


def environment(study, **settings):
    return taxaloom.ecology(study, analysis="environment", **{"permutations": 199} | settings)


def test_partial_dbrda_and_partial_mantel_are_vegans():
    files = [PICANTE / "counts.csv", PICANTE / "metadata.csv"]
    part = environment(taxaloom.read(*files), adjust="bed", against="bed", thinning="none")
    part = part.parts["All samples"]
    found = [
        *part.dbrda.iloc[0][["r2", "adjusted_r2"]],
        *part.plot.shares,
        *np.abs(part.plot.scores[0]),
        *(part.arrows["axis2"] / part.arrows["axis1"]).abs(),
        part.mantel["partial_r"].iloc[0],
    ]
    np.testing.assert_allclose(found, pd.read_csv(PICANTE / "vegan.csv")["value"], rtol=1e-8)


def test_a_real_gradient_is_found_and_a_measurement_that_follows_a_batch_is_not():
    result = environment(soil())
    part = result.parts["All samples"]
    assert (part.properties, part.against) == (("pH", "salt"), ("shelf",))
    for q_values in (part.dbrda["q_value"], part.mantel["q_value"], part.mantel["partial_q_value"]):
        assert q_values["pH"] <= 0.05 < q_values["salt"]
    found = part.correlations.query("q_value <= 0.05 and rho > 0")
    assert sorted(found.index) == [f"Taxon{n}" for n in range(5)]
    assert set(found["property"]) == {"pH"}
    assert part.arrows.set_index("property")["axis1"].abs()["pH"] > 0.95
    assert "Of them, “pH” explains what no other does" in result.summary
    assert part.variance["p_value"].iloc[0] == part.dbrda["p_value"].iloc[0]


def test_a_batch_is_allowed_for_unasked_unless_told_not_to():
    study, asked = soil(ph_effect=0), {"properties": "salt", "against": "none"}
    careful, plain = environment(study, **asked), environment(study, adjust="none", **asked)
    assert "allow for “shelf”" in " ".join(careful.notes)
    for name in ("dbrda", "mantel"):
        assert plain.tables[name]["p_value"][0] == 0.005
        assert careful.tables[name]["p_value"][0] > 0.05
    assert "variance" not in careful.tables


@pytest.mark.parametrize("distance", get_args(Distance))
def test_each_distance_gives_a_whole_partition_on_any_number_of_cores(distance):
    study = soil()
    study = replace(study, phylogeny=random_tree(study.taxa, np.random.default_rng(0)))
    one, two = (environment(study, distance=distance, cores=n, cache=False) for n in (1, 2))
    assert all(table.equals(two.tables[name]) for name, table in one.tables.items())
    assert one.tables["variance"][["r2", "adjusted_r2"]].sum().tolist() == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"properties": ["pH", "acidity"]},
            "“acidity” cannot be told apart from “pH”: in these 48",
        ),
        ({"properties": "rack", "against": "shelf"}, "“shelf” cannot be told apart from “rack”"),
        ({"properties": "pH", "against": "ph"}, "Both sets hold “pH”"),
        ({"against": "sick", "subject": "pot"}, r"only one subject in “yes” \(4 samples\)"),
        ({"properties": [*"ABCDEFGHI"], "subject": "pot"}, "9 terms, which 12 subjects cannot"),
        ({"distance": "weighted-unifrac"}, "UniFrac needs a phylogenetic tree of the 60 taxa"),
    ],
)
def test_bad_input_is_named_with_its_counts(settings, message):
    rows = np.arange(48)
    study = soil(
        rack=[*"abcd"] * 12, pot=[f"P{n}" for n in rows // 4], sick=np.where(rows < 4, "yes", "no")
    )
    study.metadata["acidity"] = 14 - study.metadata["pH"]
    study.metadata[[*"ABCDEFGHI"]] = np.random.default_rng(0).random((12, 9))[rows // 4]
    with pytest.raises(InputError, match=message):
        environment(study, **settings)


def test_unusable_columns_that_nobody_named_are_left_out():
    rows = np.arange(48)
    study = soil(side=["<b>n", "s"] * 24, zinc=np.where(rows < 20, np.sin(rows), np.nan))
    notes = " ".join(environment(study).notes)
    assert "“side” is left out: it cannot be told apart from “shelf”" in notes
    assert "“zinc” is left out: it has no value for 28 of the 48 samples" in notes


def test_the_command_writes_every_table(tmp_path):
    files = [str(PICANTE / name) for name in ("counts.csv", "metadata.csv")]
    flags = ["--property", "pH", "--property", "salt", "--against", "bed", "--out", str(tmp_path)]
    assert main(["ecology", "environment", *files, *flags]) == 0
    written = {file.stem for file in tmp_path.glob("*.csv")}
    assert written == {
        "dbrda",
        "ordination",
        "axes",
        "arrows",
        "variance",
        "mantel",
        "correlations",
    }
    assert "partitioned between these and “bed”" in (tmp_path / "report.html").read_text("utf-8")
