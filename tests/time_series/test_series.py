from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import taxaloom
from core.analyses.time_series.plan import RELATIVE, plan_dynamics
from core.analyses.time_series.series import Series
from core.analyses.time_series.settings import DynamicsParams
from core.analyses.time_series.times import read_times
from taxaloom import InputError
from tests.helpers import dataset_of

QUICK = {"time": "day", "methods": "glv"}


@pytest.fixture(scope="module")
def made():
    return taxaloom.simulate_series(taxa=5, subjects=4, times=20).dataset


def rebuilt(made, table=None, **columns):
    return dataset_of(made.to_frame() if table is None else table, made.metadata.assign(**columns))


def weights(data, **more):
    return taxaloom.dynamics(data, **QUICK | more).arrows["glv"].weight


@given(
    st.dates(pd.Timestamp("1990-01-01").date(), pd.Timestamp("2040-01-01").date()),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d.%m.%y",
            "%m-%d-%y",
            "%d %b %Y",
            "%B %d, %Y",
            "%d-%b-%y",
            "%Y%m%d",
            "%Y-%m-%dT09:30:00Z",
            "%d/%m/%Y 09:30",
        ]
    ),
)
def test_dates_in_any_usual_spelling_give_the_days_between(first, spelling):
    days = np.array([0, 3, 14, 15, 40, 400])
    column = pd.Series(
        (pd.Timestamp(first) + pd.to_timedelta(days, "D")).strftime(spelling), name="date"
    )
    assert read_times(column, "auto").tolist() == days.tolist()


@pytest.mark.parametrize(
    ("texts", "order", "expected"),
    [
        (["Day 1", "day 10", None, "DAY -2"], "auto", [1, 10, np.nan, -2]),
        (["T-1", "T-2"], "auto", [1, 2]),
        (["1 week", "2,5 weeks"], "auto", [1, 2.5]),
        (["01/02/2024", "01/03/2024"], "day-first", [0, 29]),
        (["01/02/2024", "01/03/2024", "2024-01-05"], "month-first", [0, 1, 3]),
        (["01/02/2024", "01/03/2024"], "auto", "could have the day or the month first"),
        (["13/02/2024", "02/13/2024"], "auto", "do not all fit one order"),
        (["3 days", "2 weeks"], "auto", "cannot be read as a time"),
        (["March", "April"], "auto", "cannot be read as a time"),
        (["baseline", "week 1"], "auto", "cannot be read as a time"),
    ],
)
def test_labelled_and_unclear_times(texts, order, expected):
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            read_times(pd.Series(texts, name="when"), order)
    else:
        np.testing.assert_array_equal(read_times(pd.Series(texts, name="when"), order), expected)


def test_the_order_of_rows_and_the_spelling_of_times_change_nothing(made):
    dates = (pd.Timestamp("2023-12-25") + pd.to_timedelta(made.metadata["day"], "D")).dt.strftime(
        "%d/%m/%Y"
    )
    shuffled = rebuilt(
        made, made.to_frame().sample(frac=1, random_state=0).iloc[:, ::-1], day=dates
    )
    pd.testing.assert_frame_equal(
        taxaloom.dynamics(shuffled, time="day").edges,
        taxaloom.dynamics(rebuilt(made), time="day").edges,
    )


def test_no_step_or_lag_crosses_a_subject_or_a_gap(made):
    day = made.metadata["day"]
    continued = day + 20 * made.metadata["subject"] + 5 * (day >= 10) + 50 * (day >= 15)
    series = Series.of(
        plan_dynamics(rebuilt(made, day=continued), DynamicsParams(time="day")).table
    )
    assert set(series.ends % 20) == set(range(20)) - {0, 15}
    assert set(series.lagged(2) % 20) == set(range(20)) - {0, 1, 10, 11, 15, 16}


def test_rates_allow_for_the_length_of_a_step(made):
    np.testing.assert_allclose(
        weights(rebuilt(made, day=made.metadata["day"] * 7)) * 7, weights(rebuilt(made))
    )


def test_replicates_are_merged_and_samples_without_a_time_left_out(made):
    table = pd.concat([made.to_frame(), made.to_frame()[:3].rename(index="again-{}".format)])
    metadata = pd.concat([made.metadata, made.metadata[:3].assign(day=[0, 1, None])]).set_axis(
        table.index
    )
    result = taxaloom.dynamics(dataset_of(table, metadata), **QUICK)
    np.testing.assert_allclose(result.arrows["glv"].weight, weights(rebuilt(made)))
    assert "Merged 2 samples" in " ".join(result.notes)
    assert "Removed 1 sample with no “day”" in " ".join(result.notes)


def test_biomass_restores_what_proportions_lose(made):
    totals = made.to_frame().sum(axis=1)
    shares = rebuilt(made, made.to_frame().div(totals, axis=0), mass=totals * 1e9)
    assert RELATIVE in taxaloom.dynamics(shares, **QUICK).notes
    assert RELATIVE not in taxaloom.dynamics(shares, **QUICK, biomass="mass").notes
    np.testing.assert_allclose(
        weights(shares, biomass="mass"), weights(rebuilt(made)) * totals.median(), rtol=1e-6
    )


def test_a_perturbation_in_words_is_the_same_as_in_numbers(made):
    on = made.metadata["day"] == 5
    hit = made.to_frame()
    hit = hit.mul(np.where(made.metadata["day"] == 6, 0.1, 1), axis=0)
    data = rebuilt(made, hit, dose=on * 1, drug=np.where(on, "yes", "no"))
    dose, drug = (
        taxaloom.dynamics(data, **QUICK, perturbations=name).coefficients
        for name in ("dose", "drug")
    )
    assert (dose["dose"] == drug["drug = yes"]).all()
    assert dose["dose"].between(-2.8, -1.8).all()


def test_transitions_stay_within_subjects(made, training, typed_study):
    states = np.where(made.metadata["day"] < 5, "I", "None")
    found = taxaloom.dynamics(rebuilt(made, cst=states), **QUICK).transitions["steps"]
    assert found.to_dict() == {("I", "I"): 16, ("I", "None"): 4, ("None", "None"): 56}
    timed = replace(
        typed_study,
        metadata=pd.DataFrame({"day": range(typed_study.n_samples)}, typed_study.metadata.index),
    )
    classified = taxaloom.classify(timed, model=training)
    steps = taxaloom.dynamics(timed, **QUICK, most_taxa=3, states=classified).transitions["steps"]
    assert steps.sum() > 0.9 * timed.n_samples


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"where": ["day<4"]}, "too short: they hold 12 steps"),
        ({"subject": "tube"}, "too short: they hold 0 steps"),
        ({"time": "lab"}, "cannot be read as a time"),
        ({"perturbations": "lab"}, "cannot be a perturbation"),
        ({"biomass": "lab"}, "should be numbers"),
        ({"methods": "poisson"}, "needs read counts"),
        ({"methods": "granger", "lag": 5, "where": ["day<8"]}, "too few for so many subjects"),
        ({"methods": "magic"}, "“magic”, but should be"),
        ({"min_votes": 2}, "can be 1 to 1"),
    ],
)
def test_bad_requests_name_the_cause(made, settings, message):
    with pytest.raises(InputError, match=message):
        taxaloom.dynamics(rebuilt(made, lab="one", tube=made.samples), **QUICK | settings)


def test_cross_sectional_analyses_find_the_subjects(made):
    for result in (taxaloom.explore(made), taxaloom.network(made)):
        assert "come from 4 subjects" in " ".join(result.notes)
