from collections import Counter

import numpy as np
import pytest

from baserate.errors import BaserateError
from baserate.studies import NONE, load_study

TRAINING = """
[[phase]]
blocks = 2
trials = [{ cues = "A+B", outcome = "common", times = 3 }, { cues = ["A", "C"], outcome = "rare" }]
"""
TEST = '[[phase]]\ntrials = [{ cues = "C + B" }, { cues = "" }]\n'


def presented(schedule, learner=0):
    """One learner's trials as (cues, feedback, item, mirrored)."""
    sequences = schedule.sequences
    return [
        (
            "+".join(sorted(np.array(sequences.cues)[sequences.stimuli[sequences.stimulus[trial]]])),
            [*sequences.outcomes, None][sequences.feedback[trial]],
            schedule.item[trial],
            schedule.mirrored[trial],
        )
        for trial in range(*sequences.starts[learner : learner + 2])
    ]


def one_learner(design):
    return presented(design.schedule(1, np.random.default_rng(0)))


def labels(design):
    return [item.label for item in design.items]


@pytest.mark.parametrize("seed", range(3))
def test_every_block_holds_the_listed_trials_and_their_mirror_images(seed):
    schedule = load_study("kruschke1996-exp1").design.schedule(4, np.random.default_rng(seed))
    assert schedule.mirror_outcomes.tolist() == [2, 3, 0, 1]
    for learner in range(4):
        trials = presented(schedule, learner)
        for start in range(0, 120, 8):
            assert Counter(trials[start : start + 8]) == {
                ("I1+PC1", "C1", NONE, False): 3,
                ("I1+PR1", "R1", NONE, False): 1,
                ("I2+PC2", "C2", NONE, True): 3,
                ("I2+PR2", "R2", NONE, True): 1,
            }
        assert Counter(trial for trial in trials if trial[2] == 5) == {
            ("I1+PC2", None, 5, False): 2,
            ("I2+PC1", None, 5, True): 2,
        }


def test_the_seed_fixes_the_orders_and_every_order_is_equally_likely(load):
    design = load(TRAINING).design
    first, again = (design.schedule(4000, np.random.default_rng(1)).sequences for _ in range(2))
    assert np.array_equal(first.feedback, again.feedback)
    rare_at = first.feedback.reshape(4000, 2, 4).argmax(axis=2)
    shares = np.bincount(rare_at[:, 0] * 4 + rare_at[:, 1], minlength=16) / 4000
    assert shares == pytest.approx(1 / 16, abs=0.015)


def test_tests_in_mid_training_pool():
    design = load_study("kruschke1996-exp3").design
    items = [trial[2] for trial in one_learner(design)]
    for start in 40, 101, 162:
        assert sorted(items[start : start + 21]) == list(range(21))
    assert items.count(NONE) == 120


def test_items_pool_by_cue_set_under_the_first_listing(load):
    design = load(TRAINING + TEST + '[[phase]]\ntrials = [{ cues = "B+C" }]').design
    assert labels(design) == ["C+B", ""]
    assert one_learner(design)[-1] == ("B+C", None, 0, False)


def test_a_swap_that_changes_nothing_is_presented_once(load):
    design = load(
        'mirror = { B = "A", X = "Y", Y = "X" }\n'
        '[[phase]]\ntrials = [{ cues = "A+B", outcome = "X" }, { cues = "A+B" }, { cues = "A" }]'
    ).design
    assert Counter(one_learner(design)) == {
        ("A+B", "X", NONE, False): 1,
        ("A+B", "Y", NONE, True): 1,
        ("A+B", None, 0, False): 1,
        ("A", None, 1, False): 1,
        ("B", None, 1, True): 1,
    }


def test_declared_names_come_first(load):
    design = load('cues = ["Z", "C"]\noutcomes = ["never", "rare"]' + TRAINING).design
    assert (design.cues, design.outcomes) == (("Z", "C", "A", "B"), ("never", "rare", "common"))


@pytest.mark.parametrize(
    ("text", "items", "fixed_counts"),
    [
        (TRAINING + TEST, ["C+B", ""], True),
        (TRAINING, ["A+B", "A+C"], False),
        (TRAINING + "test = true\n" + TEST, ["A+B", "A+C", "C+B", ""], False),
        (TRAINING + '[[phase]]\ntest = false\ntrials = [{ cues = "F" }]\n' + TEST, ["C+B", ""], True),
        ('[[phase]]\ntrials = [{ cues = "A", outcome = "X" }, { cues = "A" }]', ["A"], False),
        ('[[phase]]\nblocks = 3\ntrials = [{ cues = "A", outcome = "X" }]', ["A"], True),
    ],
)
def test_which_trials_are_items_and_whether_order_changes_the_counts(load, text, items, fixed_counts):
    design = load(text).design
    assert (labels(design), design.fixed_counts) == (items, fixed_counts)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_study_files_in_any_usual_encoding(load, encoding):
    assert load('title = "Übung"\r\n' + TRAINING, encoding=encoding).title == "Übung"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            TRAINING.replace("times", "tims"),
            "phase 1, trial 1: 'tims' is not a key here. Did you mean 'times'",
        ),
        (TRAINING.replace("[[phase]]", "[[phases]]"), "Did you mean 'phase'"),
        (TRAINING.replace("[[phase]]", "[phase]"), "double brackets"),
        (TRAINING.replace("= 2", "= 2 2"), "line 3"),
        (TRAINING.replace("= 2", "= 0"), "phase 1, blocks: found 0, but expected at least 1"),
        (TRAINING.replace("= 2", "= 2.5"), "whole number"),
        (TRAINING.replace("= 2", "= 1000000000"), "at most 20,000"),
        (TRAINING.replace("= 2", "= 10000"), "40,000 trials for one learner"),
        (TRAINING.replace('cues = "A+B", ', ""), "trial 1: 'cues' is missing"),
        (TRAINING.replace("A+B", "a+B"), "'A' and 'a' differ only in letter case"),
        (TRAINING.replace("A+B", "A+A"), "repeat a name"),
        (TRAINING.replace("A+B", "A+"), "no name beside it"),
        (TRAINING.replace("A+B", "A, B"), "Join cues with '+'"),
        (TRAINING + "participants = 5", "move it above the first [[phase]]"),
        ('[[phase]]\ntrials = ["A"]', 'as in { cues = "A+B"'),
        ("", "neither a design nor data"),
        (TEST, "no trial has an outcome"),
        ('observed = "gone.csv"' + TRAINING, "observed: There is no file"),
        ('mirror = { A = "A" }' + TRAINING, "swapped with itself"),
        ('mirror = { A = "D", B = "D" }' + TRAINING, "'D' is swapped with both 'A' and 'B'"),
        ('mirror = { A = "rare" }' + TRAINING, "a cue and an outcome"),
        ('mirror = { comon = "common2" }' + TRAINING, "Did you mean 'common'"),
    ],
)
def test_mistakes_name_the_file_and_the_place(load, text, message):
    with pytest.raises(BaserateError, match=r"study\.toml") as error:
        load(text)
    assert message in str(error.value)


@pytest.mark.parametrize("learners", [0, 10**9])
def test_impossible_numbers_of_learners(load, learners):
    with pytest.raises(BaserateError, match="learners"):
        load(TRAINING).design.schedule(learners, np.random.default_rng(0))
