"""A model's course of learning on a design."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from baserate.analysis.behaviour import training_stretch
from baserate.analysis.item_tables import design_of
from baserate.analysis.randomness import stream
from baserate.analysis.space import with_guessing
from baserate.engine import Model, tasks
from baserate.engine.runner import Mode, Runner
from baserate.studies import NONE, Schedule, Study

LEARNERS = 200


def accuracy_schedule(schedule: Schedule, counted: NDArray[np.bool_] | bool = True) -> tuple[Schedule, int]:
    """A row for each stretch of training and outcome that was shown, and the length of a stretch."""
    trials, outcomes = schedule.sequences, len(schedule.sequences.outcomes)
    stretch, length = training_stretch(trials.feedback, trials.learner)
    item = np.where((stretch != NONE) & counted, stretch * outcomes + trials.feedback, NONE)
    return replace(
        schedule, items=(stretch.max() + 1) * outcomes, item=item, mirrored=np.zeros(len(item), bool)
    ), length


def accuracy(schedule: Schedule, length: int, choices: NDArray[np.float64]) -> pd.Series:
    """The chance of choosing the outcome that followed, by the first trial of each stretch."""
    outcomes = choices.shape[1]
    counts = schedule.trials_per_item.reshape(-1, outcomes)
    right = (np.diagonal(choices.reshape(-1, outcomes, outcomes), axis1=1, axis2=2) * counts).sum(axis=1)
    curve = pd.Series(right, 1 + length * np.arange(len(right))) / counts.sum(axis=1)
    return curve.dropna().rename_axis("from trial")


def _means(model: Model, schedule: Schedule, values: NDArray[np.float64], mode: Mode) -> NDArray[np.float64]:
    return with_guessing(Runner(model, tasks.item_means(schedule), mode)(values[None]), values[None])[0]


def design_accuracy(study: Study, model: Model, values: NDArray[np.float64], seed: int, mode: Mode) -> pd.Series:
    schedule, length = accuracy_schedule(design_of(study).schedule(LEARNERS, stream(seed, "curve")))
    return accuracy(schedule, length, _means(model, schedule, values, mode))


def curve_table(study: Study, model: Model, values: NDArray[np.float64], seed: int, mode: Mode) -> pd.DataFrame | None:
    """The study's observed learning curve, with the model's prediction under each row."""
    if (curve := study.curve) is None:
        return None
    design = design_of(study)
    schedule = design.schedule(LEARNERS, stream(seed, "curve"))
    trials = schedule.sequences
    number = pd.Series(trials.feedback != NONE).groupby(trials.learner).cumsum().to_numpy()
    predicted = np.full(curve.proportions.shape, np.nan)
    for row, (first, last, cues) in enumerate(zip(curve.first, curve.last, curve.cues, strict=True)):
        counted = (trials.feedback != NONE) & (first <= number) & (number <= last)
        if cues is not None:
            direct, image = (
                (trials.stimuli == np.isin(trials.cues, names)).all(axis=1)[trials.stimulus]
                for names in (cues, design.mirror.swap_all(cues))
            )
            counted &= direct | image
        if counted.any():
            mirrored = schedule.mirrored if cues is None else np.where(direct & image, schedule.mirrored, image)
            predicted[row] = _means(
                model, replace(schedule, items=1, item=counted - 1, mirrored=mirrored), values, mode
            )[0]
    labels = ["all" if cues is None else "+".join(cues) for cues in curve.cues]
    stretches = [f"{first}-{last}" for first, last in zip(curve.first, curve.last, strict=True)]
    index = pd.MultiIndex.from_arrays([labels, stretches], names=["cues", "trials"])
    tables = {"observed": curve.proportions, "predicted": predicted}
    return pd.concat(
        [pd.DataFrame(table, index, design.outcomes).add_prefix(f"{name} ") for name, table in tables.items()], axis=1
    )
