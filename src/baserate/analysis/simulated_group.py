"""A design's prediction: the mean over simulated learners, each with their own trial order."""

import numpy as np
from numpy.typing import NDArray

from baserate.analysis.criterion import Stopping
from baserate.analysis.item_tables import design_of, observed_of
from baserate.analysis.randomness import stream
from baserate.analysis.space import with_guessing
from baserate.engine import Model, tasks
from baserate.engine.runner import Mode, Runner
from baserate.errors import BaserateError, check_whole
from baserate.studies import Study

FRESH_LEARNERS = 1000
MOST_ADDED_LEARNERS = 4000


class SimulatedGroup:
    def __init__(
        self,
        study: Study,
        model: Model,
        learners: int,
        seed: int,
        orders: str = "fresh",
        mode: Mode = "lanes",
        unknown: bool = False,
    ) -> None:
        """`orders` names the set of trial orders: searches use one set, and results are reported on another."""
        self.study, design = study, design_of(study)
        check_whole("learners", learners, 1, 10**6)
        self.learners = 1 if model.ignores_order and design.fixed_counts else learners
        schedule = design.schedule(self.learners, stream(seed, orders))
        # An item that is drawn at random may need more learners before anyone meets it.
        while len(missed := np.flatnonzero(schedule.trials_per_item == 0)):
            if self.learners > MOST_ADDED_LEARNERS:
                raise BaserateError(
                    f"{study.name}: none of {self.learners:,} learners met the item '{design.items[missed[0]].label}'. "
                    "List the test items in a phase of their own."
                )
            self.learners *= 2
            schedule = design.schedule(self.learners, stream(seed, orders))
        self.stopping = Stopping(design, schedule) if design.has_criterion else None
        task = tasks.item_means(self.stopping.schedule if self.stopping else schedule)
        self.runner = Runner(model, task._replace(unknown=unknown), mode)

    def __call__(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """(sets, the engine's values) -> (sets, items, outcomes)."""
        if not self.stopping:
            return with_guessing(self.runner(values), values)
        pieces = np.split(values, range(64, len(values), 64))  # a row for every learner takes much memory
        return np.concatenate([self.stopping.combine(with_guessing(self.runner(piece), piece)) for piece in pieces])

    def observed_cells(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return self(values)[:, observed_of(self.study).item].reshape(len(values), -1)
