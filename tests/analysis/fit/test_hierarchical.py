import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import real_data, simulated_people
from numpy.testing import assert_allclose
from scipy.stats import beta

import baserate
from baserate import BaserateError
from baserate.analysis.fit.hierarchical import leave_one_out, sampling
from baserate.analysis.fit.hierarchical.predictors import _sum_to_zero
from baserate.running.workers import Workers

TRUTH = {"learning_rate": 0.2, "choice_sharpness": 4, "guessing": 0.1}


@pytest.fixture(scope="module")
def people():
    trials = simulated_people("delta-rule", [TRUTH] * 6)
    number = trials.participant.str[1:].astype(int)
    return trials.assign(group=np.array(["a", "b"])[number % 2], age=20 + number**2, site=1 + number % 3, lab="x")


def hierarchical(trials, model="delta-rule", **options):
    return baserate.fit(trials, model, method="hierarchical", **options)


def test_the_posterior_of_obryan2018_is_that_of_numpyro_and_stan():
    facts = hierarchical(real_data("obryan2018") / "trials.csv").to_dict()
    found = pd.DataFrame(facts["population"]).T[["intercept", "intercept_sd", "spread", "spread_sd"]]
    expected = [[0.860, 0.080, 0.292, 0.072], [0.865, 0.075, 0.314, 0.062], [-0.403, 0.207, 0.497, 0.192]]
    assert_allclose(found, expected, atol=0.025)
    assert facts["diagnostics"]["r_hat"] <= 1.05
    assert facts["diagnostics"]["ess"] >= 400


def test_ranks_of_the_truth_are_about_uniform():
    ranks = runpy.run_path(Path(__file__).parents[3] / "benchmarks" / "calibration.py")["ranks"](
        "delta-rule", 12, 4, sweeps=200
    )
    assert ((ranks > 0.025) & (ranks < 0.975)).to_numpy().mean() >= 0.85
    assert 0.22 < ranks.to_numpy().std() < 0.35  # .29 if uniform


def test_people_who_are_alike_converge_along_the_ridge_of_sharpness_and_guessing():
    trials = baserate.simulate("obryan2018", "delta-rule", {"guessing": 0.1}, participants=20).trials
    assert baserate.fit(trials, "delta-rule", method="hierarchical", sweeps=1200).posterior.converged


def test_an_effect_within_people_comes_back_at_its_size():
    made = [
        simulated_people("cue-validity", [{"guessing": guessing}] * 10, seed=1, blocks=20) for guessing in (0.15, 0.6)
    ]
    trials = made[0].assign(response=made[0].response.where(made[0].phase == "train", made[1].response))
    fit = hierarchical(trials, "cue-validity", by="phase")
    effect = fit.effects.loc["guessing", "phase: train − test"]
    assert effect.ratio_low < 0.25 < effect.ratio_high < 0.5
    assert f"Guessing depended on phase (train vs. test), ratio = {effect.ratio:.3g}, 95% CrI" in fit.write_up().results


def test_an_unconverged_fit_says_so_first_gives_no_finding_and_goes_on(people, monkeypatch):
    short = hierarchical(people, by="group", sweeps=60)
    assert repr(short).startswith("delta-rule has NOT CONVERGED")
    assert (short.to_dict()["converged"], short.to_dict()["finding"]) == (False, "")
    assert short.write_up().results.endswith("did not converge, so there is no result to report yet.")
    monkeypatch.setattr("baserate.running.workers.WORTH_SAVING", 0)
    hierarchical(people, by="group", sweeps=60)
    started, one_round = [], sampling.one_round
    monkeypatch.setattr(sampling, "one_round", lambda s, *rest: started.append(s.sweeps) or one_round(s, *rest))
    assert hierarchical(people, by="group", sweeps=90).to_dict()["diagnostics"]["sweeps"] >= 90
    assert min(started) >= 60


def test_a_jagged_likelihood_brings_a_caution(people, monkeypatch):
    assert not any("jagged" in one for one in hierarchical(people, sweeps=100).cautions)
    monkeypatch.setattr("baserate.search.hierarchy.sample.CHAOTIC_STRIDE", 2)
    monkeypatch.setattr("baserate.search.hierarchy.sample.RUGGED_STRIDE", 0)
    fit = hierarchical(people, sweeps=100, seed=1)
    assert "jagged for 6 of 6 people" in str(fit)
    assert "another --seed" in fit.to_dict()["cautions"][-1]


def test_cores_and_a_table_of_people_change_no_number(people, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "WORTH_A_THREAD", 1)
    table = people[["participant", "group", "age"]].drop_duplicates().rename(columns={"participant": "Subject"})
    table[::-1].to_csv(tmp_path / "people.csv", sep=";", index=False)
    one = hierarchical(people, by="learning_rate ~ group + age", sweeps=40, jobs=1)
    bare = people.drop(columns=["group", "age"])
    other = hierarchical(bare, by="learning_rate ~ group + age", people=tmp_path / "people.csv", sweeps=40, jobs=2)
    assert one.effects.equals(other.effects)
    assert [term for _, term in one.effects.index] == ["group: b − a", "age: per SD (9.75)"]


@pytest.mark.parametrize(
    ("by", "says"),
    [
        ("lab", "'x' for everyone"),
        ("grop", "Did you mean 'group'"),
        ("group + twin", "'group' and 'twin' cannot be told apart"),
        ("site", r"factor\(site\) or numeric\(site\)"),
        ("lerning_rate ~ group", "Did you mean 'learning_rate'"),
        ("group +", "cannot be read"),
        ("{print(1)}", "no column"),
        ("participant", "too many to be groups"),
    ],
)
def test_a_predictor_that_cannot_be_used_stops_the_fit(people, by, says):
    with pytest.raises(BaserateError, match=says):
        hierarchical(people.assign(twin=people.group + "2"), by=by)


def test_a_person_missing_from_the_table_of_people_stops_the_fit(people):
    table = pd.DataFrame({"participant": ["p0", "p1", "p2", "p4", "p5"], "sex": list("fmfmf")})
    with pytest.raises(BaserateError, match="no row for participant 'p3'"):
        hierarchical(people, by="sex", people=table)


@pytest.mark.parametrize("levels", [2, 3, 5])
def test_every_level_of_a_factor_has_the_same_prior(levels):
    coding = _sum_to_zero(levels)
    assert_allclose(coding.sum(axis=0), 0, atol=1e-12)
    assert_allclose(np.square(coding).sum(axis=1), 1)


def test_leave_one_out_finds_the_true_model_and_agrees_with_refitting(tmp_path):
    trials = simulated_people("cue-validity", [{"guessing": 0.1}] * 8)
    result = baserate.compare(trials, "naive-bayes,cue-validity", method="hierarchical")
    best = result.ranked[0]
    assert result.verdict.startswith("cue-validity predicts held-out trials best")
    assert best.measures["held_out_log_likelihood"] < best.log_likelihood
    each = leave_one_out.pointwise(best.posterior, 0, Workers(1), hold_out=True)
    influential = np.sort(np.argsort(each.held_out - each.fitted)[:4])
    # A refit holds the population, which one response moves a little when there are only eight people.
    assert_allclose(leave_one_out.refitted(best.posterior, influential, 0), each.held_out[influential], atol=0.12)
    assert best.inference_data.posterior["guessing_intercept"].shape[0] == 64
    low, high = best.run.choice_band
    assert ((low <= best.observed + 1e-9) & (best.observed <= high + 1e-9)).to_numpy().mean() > 0.8
    result.report(tmp_path / "page.html")
    assert "Pareto" in (tmp_path / "page.html").read_text()


def test_one_persons_posterior_is_the_one_that_a_grid_gives(people):
    one = people[people.participant == "p0"]
    sure = baserate.predict(one, "cue-validity").predicted
    chosen = np.array([sure[said][row] for row, said in enumerate(one.response)])
    place = np.linspace(0.0005, 0.9995, 1000)
    guessing = 0.001 * 1000**place
    weights = beta.pdf(place, 1.5, 1.5) * np.prod((1 - guessing[:, None]) * chosen + guessing[:, None] / 2, axis=1)
    (row,) = baserate.fit(one, "cue-validity", method="posterior").to_dict()["posterior"]
    assert row["mean"] == pytest.approx(np.average(guessing, weights=weights), rel=0.08)
    assert row["map"] == pytest.approx(guessing[weights.argmax()], rel=0.02)
    assert row["high"] == pytest.approx(guessing[np.searchsorted(weights.cumsum(), 0.95 * weights.sum())], rel=0.1)
