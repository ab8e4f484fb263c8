import numpy as np
import pandas as pd
import pytest

import taxaloom
from taxaloom import InputError
from taxaloom.cli import main
from tests.helpers import dataset_of


def made(design, **settings):
    trial = taxaloom.simulate(design=design, **{"taxa": 60} | settings)
    return trial.counts, trial.dataset.metadata.copy()


def design_of(counts, metadata, **settings):
    return taxaloom.explore(dataset_of(counts, metadata), **settings).design


@pytest.mark.parametrize("name", ["PID", "Volunteer code", "cage", "Zq"])
def test_subjects_are_found_under_any_name_and_told_from_a_batch(name):
    counts, metadata = made("mixed")
    design = design_of(counts, metadata.rename(columns={"subject": name, "run": "Shelf"}))
    assert design.subject == name
    assert design.n_subjects == metadata["subject"].nunique()
    assert {"Shelf", "pH"} <= set(design.factors)


def test_idle_and_computed_columns_are_left_out():
    counts, metadata = made("batches")
    rng, shares = np.random.default_rng(0), counts.div(counts.sum(axis=1), axis=0)
    metadata = metadata[["run"]].assign(
        noise=rng.normal(size=len(counts)),
        colour=rng.choice([*"abc"], len(counts)),
        code=rng.permutation(len(counts)) // 4,
        h=-(shares * np.log(shares.where(shares > 0, 1))).sum(axis=1),
        top=shares.iloc[:, shares.mean().argmax()],
    )
    design = design_of(counts, metadata)
    assert ([*design.factors], design.subject) == (["run"], None)
    assert design.roles["h"] == design.roles["top"] == "computed from the table"


def test_missing_values_lose_no_sample():
    counts, metadata = made("gradient")
    metadata.loc[metadata.index[::7], "pH"] = np.nan
    result = taxaloom.network(dataset_of(counts, metadata))
    assert result.dataset.n_samples == len(counts)
    assert [*result.design.factors] == ["pH"]


def test_what_is_said_replaces_what_is_found():
    counts, metadata = made("mixed")
    told = design_of(counts, metadata, subject="none", adjust="pH", cohort="run")
    assert (told.has_repeats, set(told.factors)) == (False, {"pH", "run"})
    assert not design_of(counts, metadata, adjust="none").factors
    with pytest.raises(InputError, match="“acid”"):
        design_of(counts, metadata, adjust="acid")


def test_a_factor_that_cannot_be_fitted_is_named_with_what_was_done():
    counts, metadata = made("subjects")
    metadata["home"] = metadata["subject"] + " house"
    design = design_of(counts, metadata, subject="subject", adjust="home")
    assert not design.factors
    assert "“home” cannot be told from the subject" in " ".join(design.sentences)


def test_the_outcome_under_another_name_and_its_effects_are_never_allowed_for():
    counts, metadata = made("cases", effect=2)
    rng, sick = (
        np.random.default_rng(0),
        (metadata["status"] == metadata["status"].iloc[0]).to_numpy(),
    )
    metadata = metadata[["status"]].assign(
        coded=sick * 1,
        score=np.where(sick, 1, -1) * rng.exponential(size=len(sick)),
        pill=np.where(sick & (rng.random(len(sick)) < 0.7), "taken", "no"),
        t=pd.Series(rng.choice(["T1", "T2", "T3"], len(sick)), metadata.index).where(sick),
    )
    assert not design_of(counts, metadata, outcome="status").factors


def test_a_sample_entered_twice_counts_once():
    counts, _ = made("plain", samples=60)
    twice = pd.concat([counts, counts.iloc[:20].rename(index="{} again".format)])
    once, found = (taxaloom.network(dataset_of(table)) for table in (counts, twice))
    assert found.edges.equals(once.edges)
    assert "20 samples are copies of another" in " ".join(found.notes)


def test_the_command_prints_the_design_and_writes_the_factors(tmp_path, capsys):
    assert main(["simulate", "--design", "batches", "--taxa", "40", "--out", str(tmp_path)]) == 0
    files = [str(tmp_path / name) for name in ("counts.csv", "metadata.csv")]
    assert main(["network", *files, "--out", str(tmp_path / "found")]) == 0
    assert "“run” moves the community, and is allowed for." in capsys.readouterr().out
    factors = pd.read_csv(tmp_path / "found/factors.csv")
    assert factors.columns[:4].tolist() == ["column", "taxon", "sign", "reported"]
    assert factors["reported"].mean() > 0.5
    assert "Study design" in (tmp_path / "found/report.html").read_text(encoding="utf-8")
