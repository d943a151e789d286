"""Where a run stands between rounds: its chains, the draws that it has kept, and what its moves have learned."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baserate.search.hierarchy.crowds import Finds
from baserate.search.hierarchy.mixtures import Array
from baserate.search.hierarchy.moves import FAILED, Chains, Prior

LANES = 64  # shared among the chains and their candidates
WARMING_ROUNDS = 8
RUGGED_STRIDE, CHAOTIC_STRIDE = 0.75, 0.3  # a likelihood is judged by how short its steps must be
# Draws that are kept, over all chains. Many units get fewer each, which bounds the memory.
UNIT_DRAWS, UNIT_VALUES, POPULATION_DRAWS = (3000, 12_000), 3_000_000, 40_000


@dataclass(eq=False)
class Trace:
    """Evenly spaced draws from the last two thirds of the sweeps. The first third is warm-up."""

    most: int
    stride: int = 1
    sweeps: list[int] = field(default_factory=list)
    draws: list[Any] = field(default_factory=list)

    def add(self, sweep: int, draw: Any) -> None:
        if sweep % self.stride == 0:
            self.sweeps.append(sweep)
            self.draws.append(deepcopy(draw))
        if len(self.sweeps) > self.most:
            self.stride *= 2
        self.drop_before(sweep // 3)

    def drop_before(self, first: int) -> None:
        if self.sweeps and (len(self.sweeps) > self.most or self.sweeps[0] < first):
            kept = [n for n, one in enumerate(self.sweeps) if one >= first and one % self.stride == 0]
            self.sweeps, self.draws = [self.sweeps[n] for n in kept], [self.draws[n] for n in kept]


@dataclass(eq=False)
class Sample:
    chains: Chains
    rng: np.random.Generator
    units: Trace  # each draw is a whole `Chains`
    population: Trace  # each draw is (chains, effects and then spreads)
    stride: Array  # of each unit's steps
    reach: Array  # of each group's joint moves, as a multiple of its posterior spread
    leaping: float = 0.1  # the share of leaps that were taken
    sweeps: int = 0
    rounds: int = 0
    finds: list[Finds] = field(default_factory=list)  # of each unit, if any likelihood is rugged
    scouted: list[int] = field(default_factory=list)  # the units that were chaotic, and so scouted thoroughly

    @property
    def failed(self) -> NDArray[np.bool_]:
        """Units for which no chain has found values at which the model works."""
        return np.asarray((self.chains.log_likelihood <= FAILED).all(axis=1))

    @property
    def rugged(self) -> NDArray[np.bool_]:
        return self.stride < RUGGED_STRIDE

    @property
    def chaotic(self) -> NDArray[np.bool_]:
        return self.stride < CHAOTIC_STRIDE

    @property
    def warm(self) -> bool:
        return self.rounds > WARMING_ROUNDS + 1

    def record(self) -> None:
        self.units.add(self.sweeps, self.chains)
        self.population.add(self.sweeps, np.hstack([self.chains.effects, self.chains.spreads]))

    def recent(self, trace: Trace) -> list[Any]:
        """The draws that moves are tuned to."""
        return trace.draws if self.warm else trace.draws[-max(len(trace.draws) // 3, 1) :]


def chain_count(d: int) -> int:
    """For units of d values."""
    if d <= 4:  # most candidates are taken, so one for each chain is enough
        return LANES
    # With many values chains stick for long stretches, and their number then bounds the effective sample size.
    return LANES // 4 if d <= 6 else LANES // 2


def begin(prior: Prior, rng: np.random.Generator) -> Sample:
    """Every chain starts from its own draw of the prior, so that their agreement means something."""
    units, d, effect_count = prior.design.shape
    count = chain_count(d)
    effects = prior.effect_sd * rng.standard_normal((count, effect_count))
    spreads = prior.spread_sd * np.abs(rng.standard_normal((count, d)))
    if prior.fixed:
        effects, spreads = 0 * effects, np.ones_like(spreads)
    chains = Chains(
        prior.means(effects) + spreads * rng.standard_normal((units, count, d)), np.zeros(0), effects, spreads
    )
    kept = int(np.clip(UNIT_VALUES // (units * d), *UNIT_DRAWS))
    traces = Trace(kept // count), Trace(POPULATION_DRAWS // count)
    return Sample(chains, rng, *traces, np.full(units, 0.3), np.full(prior.group.max() + 1, 0.3))
