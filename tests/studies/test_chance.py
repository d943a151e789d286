import numpy as np
import pytest
from numpy.testing import assert_allclose

from baserate import BaserateError, load_study


def design(tmp_path, trials):
    (tmp_path / "s.toml").write_text(f"[[phase]]\nblocks = 50\ntrials = [{trials}]")
    return load_study(tmp_path / "s.toml").design


def training(design, learners=400):
    trials = design.schedule(learners, np.random.default_rng(0)).sequences
    taught = trials.feedback >= 0
    return trials.stimuli[trials.stimulus[taught]], trials.feedback[taught]


def test_gluck1988_has_its_stated_probabilities_and_no_empty_trial():
    present, outcome = training(load_study("gluck1988").design)
    assert present.any(axis=1).all()
    assert outcome.mean() == pytest.approx(0.25, abs=0.002)
    assert_allclose(present[outcome == 1].mean(axis=0), [0.69, 0.46, 0.35, 0.23], atol=0.005)


def test_blocks_keep_their_counts_while_cues_and_outcomes_are_drawn(tmp_path):
    trials = '{cues = {"A|B" = 0.8}, outcome = "X", times = 3}, {cues = "C", outcome = {X = 0.1, Y = 0.9}}'
    present, outcome = training(design(tmp_path, trials))
    assert (present.sum(axis=1) == 1).all()
    assert (present[:, 2].reshape(-1, 4).sum(axis=1) == 1).all()
    assert_allclose([present[:, 0].mean(), outcome[present[:, 2]].mean()], [0.6, 0.9], atol=0.008)


@pytest.mark.parametrize(
    ("trials", "message"),
    [
        ('{cues = {A = 60}, outcome = "X"}', "trial 1, cues: 'A' has the probability 60"),
        ('{cues = "A", outcome = {X = 0.5, Y = 0.6}}', "trial 1: .* sum to 1.1"),
        ('{cues = {A = 0.2, B = 0.3}, never_empty = true, outcome = "X"}', "more than 1"),
    ],
)
def test_impossible_chances_are_refused(tmp_path, trials, message):
    with pytest.raises(BaserateError, match=message):
        design(tmp_path, trials)
