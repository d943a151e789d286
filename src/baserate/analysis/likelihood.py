"""The likelihood of people's responses, each on their own trial order."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baserate.analysis.space import Space
from baserate.engine import tasks
from baserate.engine.runner import Runner
from baserate.results import Table
from baserate.studies import NONE, Sequences


@dataclass(frozen=True, eq=False)
class Likelihood:
    space: Space
    sequences: Sequences  # one learner for each person
    response: NDArray[np.int32]  # for each trial; NONE if it is not scored, though its feedback is still learned

    @property
    def people(self) -> int:
        return self.sequences.learners

    @property
    def responses(self) -> NDArray[np.int64]:
        """How many responses of each person are scored."""
        return np.diff(np.concatenate([[0], np.cumsum(self.response != NONE)])[self.sequences.starts])

    @cached_property
    def _runner(self) -> Runner:
        return Runner(self.space.model, tasks.log_likelihoods(self.sequences, self.response))

    def __call__(self, points: NDArray[np.float64], person: NDArray[np.intp]) -> NDArray[np.float64]:
        """The log likelihood of points (n, free parameters) in the unit cube, each for its own person.

        `person` is in rising order. A failed point gives minus infinity. Up to 64 points for one person
        cost the same as one.
        """
        found = self._runner.for_learners(self.space.values(points), person)[:, 0, 0]
        return np.where(found <= 1e-9, found, -np.inf)

    def split(self, size: int) -> list["Likelihood"]:
        """Pieces of at most `size` people, in order: the units of parallel work."""
        pieces = []
        for first in range(0, self.people, size):
            end = min(first + size, self.people)
            trials = slice(self.sequences.starts[first], self.sequences.starts[end])
            pieces.append(Likelihood(self.space, self.sequences.part(first, end), self.response[trials]))
        return pieces


@dataclass(frozen=True, eq=False)
class Estimates:
    """What a method of fitting found. Arrays have a row for each person. Other methods add to this."""

    points: NDArray[np.float64]  # in the unit cube
    log_likelihood: NDArray[np.float64]  # at those points, without any prior; minus infinity if the fit failed
    starts_agree: NDArray[np.bool_] | None
    columns: dict[str, NDArray] = field(default_factory=dict)  # more for each person, such as log_prior

    @property
    def ok(self) -> bool:
        return bool(np.isfinite(self.log_likelihood).all())

    @property
    def cautions(self) -> list[str]:
        return []

    def parts(self, participants: tuple[str, ...]) -> list[str | Table]:
        """What this method has to show beyond each person's estimates."""
        return []

    def facts(self, participants: tuple[str, ...]) -> dict[str, Any]:
        return {}
