"""Look for narrow peaks of a rugged likelihood, which can hold most of a unit's posterior and yet be hard to find."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from baserate.search.annealing import anneal
from baserate.search.hierarchy.mixtures import Array
from baserate.search.hierarchy.moves import UnitLikelihood

PARTIES, EDGE = 4, ndtr(-3.0)


class Effort(NamedTuple):
    party: int
    steps_a_value: int
    survey_steps: int  # which follow the scouts


# A unit that seems smooth may yet have a peak that no chain has met. A chaotic one has many.
BRIEF, THOROUGH = Effort(128, 25, 6), Effort(256, 50, 32)


def scout(
    likelihood: UnitLikelihood, units: NDArray[np.intp], d: int, effort: Effort, rng: np.random.Generator
) -> Array:
    """(units, n, d): points near each unit's peaks, found by annealing."""

    def values(points: Array) -> Array:
        return ndtri(np.clip(points, EDGE, 1 - EDGE))

    def losses(points: Array) -> Array:
        return -likelihood(values(points), units)

    found = [anneal(losses, len(units), (effort.party, d), effort.steps_a_value * d, rng)[0] for _ in range(PARTIES)]
    return values(np.concatenate(found, axis=1))
