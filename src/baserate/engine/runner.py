"""Run a model on a task for many parameter sets: the engine's door for analyses."""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from baserate.engine import compiler
from baserate.engine.loop import Task, Workspace
from baserate.engine.memory import aligned_zeros
from baserate.engine.model import Counted, Model
from baserate.engine.tasks import with_bias_cue
from baserate.engine.vectors import WIDTH
from baserate.studies.sequences import NONE

Mode = Literal["lanes", "floats", "python"]


def width_of(model: Model, mode: Mode = "lanes") -> int:
    """How many parameter sets the model runs at once."""
    return WIDTH if mode == "lanes" and not model.branches else 1


class Runner:
    """A model on a task. It holds no state between calls, so threads can share one."""

    def __init__(self, model: Model, task: Task, mode: Mode = "lanes") -> None:
        self.model, self.mode = model, mode
        self.task = with_bias_cue(task) if model.bias_cue else task
        self.width = width_of(model, mode)
        self.learners = len(task.starts) - 1

        taught = np.diff(np.concatenate([[0], np.cumsum(task.feedback != NONE)])[task.starts]).max(initial=0)
        self._most = {
            "cue": self.task.cue_count,
            "outcome": task.outcome_count,
            "exemplar": min(int(taught), len(task.cue_starts) - 1),
            "cluster": int(taught) + 1,
            "cue_count": self.task.cue_count + 1,
        }

    def __call__(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """(sets, parameters and then guessing) -> (sets, rows, columns), summed over all learners."""
        return self.on_learners(values[None], np.array([[0, self.learners]]))[0]

    def on_learners(self, values: NDArray[np.float64], learners: NDArray[np.integer]) -> NDArray[np.float64]:
        """As a call, for several groups. Group g runs values[g] on the learners in range(*learners[g]).

        A row that is not a probability comes back as NaN.
        """
        task, width = self.task, self.width
        groups, sets, count = values.shape
        blocks = -(-sets // width)
        columns = 1 if task.scoring else task.outcome_count

        padded = values[:, np.minimum(np.arange(blocks * width), sets - 1)]
        packed = aligned_zeros(groups * blocks * count, width)
        packed.reshape(groups, blocks, count, width)[:] = padded.reshape(groups, blocks, width, count).swapaxes(2, 3)
        results = aligned_zeros(groups * blocks * task.rows * columns, width)
        run = compiler.bind(self.model) if self.mode == "python" else compiler.kernel(self.model, width)
        with np.errstate(all="ignore"):
            run(task, self._workspace(), np.repeat(learners.astype(np.int64), blocks, axis=0), packed, results)

        answers = np.moveaxis(results.reshape(groups, blocks, task.rows, columns, width), 4, 2)
        answers = answers.reshape(groups, blocks * width, task.rows, columns)[:, :sets]
        if not task.scoring:
            unaided = np.ascontiguousarray(answers)
            unaided[~((unaided >= -1e-12) & (unaided < np.inf)).all(axis=3)] = np.nan
            return unaided
        return answers

    def _workspace(self) -> Workspace:
        def room(counted: bool) -> int:
            tables = (table for table in self.model.state if isinstance(table, Counted) == counted)
            return sum(math.prod(self._most[axis] for axis in table.axes) for table in tables)

        return Workspace(
            numbers=aligned_zeros(self.task.outcome_count + room(counted=False), self.width),
            counts=np.zeros(room(counted=True), np.int64),
            exemplars=np.zeros(self._most["exemplar"] * self.task.cue_count, np.int32),
            exemplar_of=np.full(len(self.task.cue_starts) - 1, NONE, np.int32),
        )
