"""Run each model's chains until they have converged, or the budget is spent."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from baserate.analysis.fit.hierarchical.layout import Array, Layout
from baserate.analysis.fit.likelihood import Likelihood
from baserate.compiled.warmup import prepare
from baserate.running.checkpoints import keep_saved_work
from baserate.running.randomness import stream
from baserate.running.workers import Workers
from baserate.search.hierarchy.moves import UnitLikelihood
from baserate.search.hierarchy.sample import Sample, begin
from baserate.search.hierarchy.sampler import one_round

R_HAT, ESS = 1.05, 400  # the most and the least that count as converged
SWEEPS = 20_000
WORTH_A_THREAD = 12_000  # trials × parameters


@dataclass(frozen=True)
class Cores:
    count: int
    content = None  # they change no answer, so saved work does not depend on them


@dataclass(frozen=True, eq=False)
class Posterior:
    layout: Layout
    likelihood: Likelihood
    sample: Sample
    refitted: int = 0  # responses whose Pareto k was high
    modes: Array | None = None  # under a fixed prior, each person's MAP

    @cached_property
    def population(self) -> Array:
        """(chains, draws, effects and then spreads)."""
        return np.stack(self.sample.population.draws, axis=1)

    @cached_property
    def u(self) -> Array:
        """(people, chains, draws, values)."""
        return np.stack([one.u for one in self.sample.units.draws], axis=2)

    def draws(self, most: int | None = None) -> Array:
        """(people, draws, values), evenly from all chains."""
        every = self.u.reshape(len(self.u), -1, self.u.shape[3])
        return every[:, np.linspace(0, every.shape[1] - 1, min(most or every.shape[1], every.shape[1])).astype(int)]

    @property
    def _judged(self) -> Array:
        """Without a population, each person's own values."""
        return np.moveaxis(self.u if self.layout.prior.fixed else self.population, -1, -3)

    @cached_property
    def r_hat(self) -> Array:
        """Rank-normalised and split (Vehtari et al., 2021). The chains are independent, once tuned."""
        from arviz_stats.base import array_stats

        return np.nan_to_num(array_stats.rhat(self._judged), nan=np.inf)

    @cached_property
    def ess(self) -> Array:
        from arviz_stats.base import array_stats

        return np.nan_to_num(array_stats.ess(self._judged))

    @property
    def converged(self) -> bool:
        return bool(self.sample.warm and self.r_hat.max() <= R_HAT and self.ess.min() >= ESS)


@contextmanager
def log_likelihood_of(layout: Layout, likelihood: Likelihood, cores: int) -> Iterator[UnitLikelihood]:
    """People are shared out among the cores."""
    cores = max(
        min(cores, likelihood.people, len(likelihood.sequences.stimulus) * layout.space.size // WORTH_A_THREAD), 1
    )

    def of_some(u: Array, people: NDArray[np.intp]) -> Array:
        return likelihood.each(layout.values(u, people), people)

    def shared_out(u: Array, people: NDArray[np.intp]) -> Array:
        parts = min(cores, len(people))
        return np.concatenate(list(threads.map(of_some, np.array_split(u, parts), np.array_split(people, parts))))

    with ThreadPoolExecutor(cores) as threads:
        yield shared_out if cores > 1 else of_some


def _next_round(layout: Layout, likelihood: Likelihood, sample: Sample, cores: Cores) -> Sample:
    with log_likelihood_of(layout, likelihood, cores.count) as function, ThreadPoolExecutor(cores.count) as threads:
        return one_round(sample, layout.prior, function, threads.map if cores.count > 1 else map)


def sample_posteriors(
    layouts: Sequence[Layout], likelihoods: Sequence[Likelihood], budget: int, seed: int, workers: Workers
) -> list[Posterior]:
    prepare([one.space.model for one in layouts], "lanes", workers.jobs, layouts[0].space.response)
    found = [
        Posterior(layout, likelihood, begin(layout.prior, stream(seed, "chains")))
        for layout, likelihood in zip(layouts, likelihoods, strict=True)
    ]
    while going := [n for n, one in enumerate(found) if not one.converged and one.sample.sweeps < budget]:
        cores = Cores(1 if workers.client else math.ceil(workers.jobs / len(going)))
        work = [partial(_next_round, layouts[n], likelihoods[n], found[n].sample, cores) for n in going]
        slowest = max((found[n] for n in going), key=lambda one: one.r_hat.max() if one.sample.warm else 0)
        status = f" (R-hat {slowest.r_hat.max():.2f})" if slowest.sample.warm else ""
        doing = f"Sampling {slowest.layout.space.name}, from sweep {slowest.sample.sweeps:,}{status}"
        for n, sample in zip(going, workers.run(doing, work, announce=slowest.sample.sweeps > 1000), strict=True):
            found[n] = Posterior(layouts[n], likelihoods[n], sample)
    if not all(one.converged for one in found):
        keep_saved_work()  # so that a larger budget goes on from here
    return found
