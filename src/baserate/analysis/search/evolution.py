"""Differential evolution, for surfaces that jump and so have no slope to follow."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

# points (problems, n, d) -> losses (problems, n); infinity marks a failed point
Losses = Callable[[NDArray[np.float64]], NDArray[np.float64]]

CROSSOVER = 0.9


def evolve(
    losses_of: Losses, population: NDArray[np.float64], generations: int, rng: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """Move each member toward one of the best quarter, plus the difference of two others (Zhang and
    Sanderson's current-to-pbest). All problems use the same random numbers, so none affects another.
    """
    problems, size, d = population.shape
    population, losses = population.copy(), losses_of(population)
    for _ in range(generations):
        leaders = np.argsort(losses, axis=1, kind="stable")[:, rng.integers(max(size // 4, 1), size=size)]
        leader = population[np.arange(problems)[:, None], leaders]
        one = rng.integers(size, size=size)
        other = (one + rng.integers(1, size, size=size)) % size
        scale = rng.uniform(0.4, 1.0, (size, 1))
        mutant = population + scale * (leader - population + population[:, one] - population[:, other])
        crossed = rng.random((size, d)) < CROSSOVER
        crossed[np.arange(size), rng.integers(d, size=size)] = True
        trial = np.where(crossed, mutant, population)
        # Halfway to the bound, not onto it, or the population would collapse there.
        trial = np.where(trial < 0, population / 2, np.where(trial > 1, (population + 1) / 2, trial))
        trial_losses = losses_of(trial)
        kept = trial_losses <= losses
        population[kept], losses[kept] = trial[kept], trial_losses[kept]
    return population, losses
