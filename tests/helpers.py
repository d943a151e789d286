"""Small builders that several test files share."""

import numpy as np
import pandas as pd

from baserate.engine import tasks
from baserate.engine.runner import Runner
from baserate.studies import NONE, Sequences

TOY = pd.DataFrame({"cues": ["A+B"] * 3 + ["A+C"], "outcome": ["common"] * 3 + ["rare"]})


def sequences(trials, cues, outcomes):
    """One learner's (cues, outcome or None) pairs."""
    present = np.array([[cue in shown for cue in cues] for shown, _ in trials])
    stimuli, stimulus = np.unique(present, axis=0, return_inverse=True)
    feedback = np.array([NONE if outcome is None else outcomes.index(outcome) for _, outcome in trials])
    return Sequences(tuple(cues), tuple(outcomes), stimuli, stimulus, feedback, np.array([0, len(trials)]))


def run(model, one_learner, settings=({},), mode="lanes"):
    """(parameter sets, trials, outcomes)."""
    values = np.array([[*{**model.defaults, **setting}.values(), 0.0] for setting in settings])
    return Runner(model, tasks.every_trial(one_learner), mode)(values)


def then_tested(training, *probes):
    return pd.concat([training, pd.DataFrame({"cues": list(probes)})], ignore_index=True)
