"""A model at given parameter values on a study: what figures and reports ask of any prediction or fit."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from baserate.analysis import behaviour
from baserate.analysis.item_tables import design_of
from baserate.analysis.learning import accuracy, accuracy_schedule, design_accuracy
from baserate.analysis.randomness import stream
from baserate.engine import Model, tasks
from baserate.engine.runner import Mode, Runner
from baserate.engine.states import trace
from baserate.errors import BaserateError, check_whole, suggest
from baserate.studies import NONE, Schedule, Study

TYPICAL = 8  # learners


@dataclass(frozen=True, eq=False)
class Run:
    study: Study
    model: Model
    values: NDArray[np.float64]  # the engine's: a row for each participant, or one row for a design
    seed: int
    mode: Mode = "lanes"
    unknown: bool = False
    of_design: pd.DataFrame = field(default_factory=pd.DataFrame)  # the choices that were predicted for a design

    def _mean_over_people(self, schedule: Schedule) -> NDArray[np.float64]:
        """(items, outcomes): the mean over these trials of each person's prediction at their own values."""
        runner = Runner(self.model, tasks.item_means(schedule)._replace(unknown=self.unknown), self.mode)
        total, count = np.zeros((schedule.items, len(schedule.sequences.outcomes))), len(self.values)
        for people in np.array_split(np.arange(count), min(count, 1 + count * total.size // 50_000)):
            parts, guessing = runner.for_learners(self.values[people], people), self.values[people, -1, None, None]
            total += ((1 - guessing) * parts + guessing * parts.mean(axis=2, keepdims=True)).sum(axis=0)
        return total

    @cached_property
    def choices(self) -> pd.DataFrame:
        """A row for each test item."""
        trials = self.study.trials
        return behaviour.labelled(trials, self._mean_over_people(trials.test_items[1])) if trials else self.of_design

    @cached_property
    def accuracy(self) -> pd.Series:
        """The learning curve, over the same trials as people's."""
        if not (trials := self.study.trials):
            return design_accuracy(self.study, self.model, self.values[0], self.seed, self.mode)
        answered = trials.response != NONE
        schedule, length = accuracy_schedule(
            trials.test_items[1], answered if (answered & ~trials.is_test).any() else True
        )
        return accuracy(schedule, length, self._mean_over_people(schedule)) if schedule.items else pd.Series()

    @cached_property
    def typical_states(self) -> pd.DataFrame:
        return self.states(TYPICAL)

    def states(self, learners: int | str = 1) -> pd.DataFrame:
        """The model's state after each feedback trial, for the first few learners or for a named participant."""
        if trials := self.study.trials:
            sequences, names = trials.sequences, list(trials.participants)
        else:
            count = check_whole("learners", learners, 1, 1000)
            sequences = design_of(self.study).schedule(count, stream(self.seed, "states")).sequences
            names = [str(number + 1) for number in range(count)]
        if isinstance(learners, str) and learners not in names:
            raise BaserateError(f"There is no participant '{learners}'. {suggest(learners, names)}")
        chosen = [names.index(learners)] if isinstance(learners, str) else range(len(names))[:learners]
        tables = {
            names[n]: trace(self.model, sequences.part(n, n + 1), self.values[n % len(self.values)]) for n in chosen
        }
        return pd.concat(tables, names=["learner"]).reset_index("learner").reset_index(drop=True)
