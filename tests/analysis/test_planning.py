from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import simulated_people
from numpy.testing import assert_allclose

import baserate
from baserate.analysis.drafts import Brief

EXP1 = "kruschke1996-exp1"


@pytest.mark.parametrize("study", [EXP1, "kruschke2009-exp1", "kruschke2001-exp1"])
def test_simulated_trials_read_back_and_follow_the_model(study, tmp_path):
    baserate.simulate(study, "adit", {"guessing": 0.2}, participants=200).save(tmp_path / "t.csv")
    read = baserate.load_study(tmp_path / "t.csv")
    predicted = baserate.predict(read, "adit", {"guessing": 0.2}).predicted
    cues = read.trials.frame.cues
    chosen = (read.trials.frame.response.to_numpy()[:, None] == predicted.columns.to_numpy()) - predicted
    assert len(read.trials.participants) == 200
    assert chosen.groupby(cues).mean().abs().max().max() < 0.08


def test_simulated_people_stop_at_the_criterion_as_predicted(tmp_path):
    path = baserate.new(tmp_path / "s.toml")
    path.write_text(path.read_text().replace("# criterion", "criterion"))
    trials = baserate.simulate(path, "delta-rule", participants=3000).trials
    training = trials[trials.phase == "training"]
    early = training.groupby("participant").filter(lambda rows: len(rows) < 60).groupby("participant").tail(4)
    assert (early.response == early.outcome).all()
    said = (trials[trials.cues == "PR"].response == "rare").mean()
    assert said == pytest.approx(baserate.predict(path, "delta-rule").predicted.loc["PR", "rare"], abs=0.02)


def test_parameters_are_fixed_spread_or_taken_from_a_fit(tmp_path):
    fixed, spread = (baserate.simulate(EXP1, "delta-rule", participants=500, spread=s).parameters for s in (0, 0.05))
    assert (fixed.learning_rate == 0.1).all()
    assert np.log(spread.learning_rate).std() == pytest.approx(0.05 * np.log(600), rel=0.1)
    people = simulated_people("delta-rule", [{"guessing": 0.1}] * 3)
    (fit := baserate.fit(people, "delta-rule")).save(tmp_path / "fit.json")
    assert_allclose(baserate.simulate(people, "delta-rule", from_fit=tmp_path / "fit.json").parameters, fit.parameters)


def test_two_copies_of_a_model_are_at_chance():
    model = baserate.load_model("delta-rule")
    assert_allclose(baserate.recover(EXP1, [model, replace(model, name="copy")], participants=10).confusion, 0.5)


def test_distinct_models_are_recovered(tmp_path):
    result = baserate.recover(EXP1, "cue-validity,delta-rule", participants=50)
    assert result.accuracy >= 0.85  # of single people, where BIC charges the delta rule 10 for its two parameters
    assert result.power["power"][10] > 0.97
    assert_allclose(result.inverse.sum(axis=1), 1)
    assert result.measurement.loc[("delta-rule", "learning_rate"), "measurable"]
    result.report(tmp_path / "r.html")
    assert "Monte Carlo error" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("study", baserate.studies.builtin_names())
def test_every_draft_is_a_valid_design_within_the_limits(study):
    brief, rng = Brief.of(baserate.load_study(study), 150, 2, 1), np.random.default_rng(0)
    draft, old = brief.first, {frozenset(cues) for cues in brief.kept}
    for _ in range(25):
        design = brief.design(draft := brief.changed(draft, rng))
        assert design.length <= 150
        assert old <= {frozenset(item.cues) for item in design.items}
        assert all(len(item.cues) <= 2 or frozenset(item.cues) in old for item in design.items)


def test_a_plan_separates_models_that_the_original_cannot(tmp_path):
    models = "naive-bayes,cue-validity"
    path = baserate.new(tmp_path / "s.toml")
    path.write_text(path.read_text().replace('{ cues = "I" }, ', "").replace(', { cues = "I+PC+PR" }', ""))
    result = baserate.plan(path, models, rounds=8, new_trials=0)
    assert 1 - result.after.accuracy < (1 - result.before.accuracy) / 2
    result.save(tmp_path / "planned.toml")
    assert baserate.recover(tmp_path / "planned.toml", models).accuracy == result.after.accuracy
    assert result.power["after"].iloc[-1] > 0.99
    result.report(tmp_path / "r.html")
    assert "Power" in (tmp_path / "r.html").read_text("utf-8")


def test_a_result_saved_in_format_1_still_opens():
    saved = Path(__file__).parents[1] / "saved" / "group-fit-format-1.json"
    assert baserate.load_result(saved)["rmsd"] == pytest.approx(0.105, abs=0.001)
    people = baserate.simulate(EXP1, "delta-rule", from_fit=saved, participants=2)
    assert people.parameters.learning_rate.tolist() == pytest.approx([0.110014] * 2, abs=1e-6)
