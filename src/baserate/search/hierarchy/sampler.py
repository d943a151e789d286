"""Chains that start from the prior, warm to the data, and then run in rounds of growing length.

The moves are tuned between rounds and never within one (Chimisov, Łatuszyński & Roberts, 2018). A round is a pure
function of the one before, so a run can be saved and taken up again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baserate.search.hierarchy import tuning
from baserate.search.hierarchy.crowds import Crowd, Finds
from baserate.search.hierarchy.mixtures import Array
from baserate.search.hierarchy.moves import FAILED, Chains, LogLikelihood, Mover, Prior, UnitLikelihood
from baserate.search.hierarchy.pools import through_pools
from baserate.search.hierarchy.sample import LANES, WARMING_ROUNDS, Sample
from baserate.search.hierarchy.scouts import BRIEF, THOROUGH, scout

Map = Callable[..., Iterable[Any]]  # `map`, or one that shares the work out among threads

FIRST_ROUND, GROWTH, LONGEST_ROUND, LONGEST_CROWDED_ROUND = (6, 64), 1.35, 600, 100  # in sweeps
LEAST_WARM_SPREAD = 0.6  # of the prior's scale, and only while the data are being brought in
POOLED_VALUES = 2  # in a sweep
CROWDS = 2  # in a sweep, for each chaotic unit
DRAG_POWER = 1.5  # above 1, because noise gives every unit some drag
REDRAWING_SWEEPS = 60


def next_length(sample: Sample) -> int:
    """In sweeps."""
    first = int(np.clip(sample.chains.u.shape[2] ** 3 // 4, *FIRST_ROUND))
    grown = first * GROWTH ** min(max(sample.rounds - WARMING_ROUNDS + 2, 0), 40)
    return round(min(grown, LONGEST_CROWDED_ROUND if sample.scouted else LONGEST_ROUND))


def one_round(before: Sample, prior: Prior, of_units: UnitLikelihood, each: Map = map) -> Sample:
    sample = deepcopy(before)
    moves = Round(sample, prior, of_units, each)
    for sweep in range(moves.length):
        # The data are brought in gradually, so that no chain settles where it happened to start.
        heat = min((sample.rounds + (sweep + 1) / moves.length) / WARMING_ROUNDS, 1) ** 3
        moves.move_units(sweep, heat)
        if not prior.fixed:
            moves.move_population(sweep, heat)
        sample.sweeps += 1
        sample.record()
    moves.learn()

    sample.rounds += 1
    if not prior.fixed and WARMING_ROUNDS - 2 <= sample.rounds <= WARMING_ROUNDS + 2:
        _rescue(sample.chains, sample.rng)
    if sample.warm and not before.warm:  # in a short run, the last two thirds would still hold half-warmed draws
        sample.units.drop_before(before.sweeps + 1)
        sample.population.drop_before(before.sweeps + 1)
    return sample


class Round:
    """One round's moves, tuned to the draws before it. They change the sample in place."""

    def __init__(self, sample: Sample, prior: Prior, of_units: UnitLikelihood, each: Map) -> None:
        def likelihood(u: Array) -> Array:
            return of_units(u, np.arange(len(u)))

        if not sample.rounds:
            sample.chains.log_likelihood = np.maximum(likelihood(sample.chains.u), FAILED)
            sample.record()
        self.sample, self.prior, self.each, self.length = sample, prior, each, next_length(sample)
        frame, self.mixtures = tuning.shapes(sample, prior)
        self.mover = Mover(prior, frame, likelihood, LANES // len(sample.chains.spreads), sample.rng)
        self.steps, slowness = tuning.joint_steps(sample, prior, prior.group)
        self.single_steps, self.single_slowness = tuning.joint_steps(sample, prior, np.arange(len(prior.group)))
        self.centres, self.widths = tuning.usual(sample, prior)
        # Joint moves go to the groups in which they take long steps, and which have mixed least.
        self.groups = _by_need(sample.reach**2 * slowness, self.length, sample.rng)

        nearly_warm = sample.rounds >= WARMING_ROUNDS - 1
        self.landings = tuning.landings(sample) if nearly_warm and not prior.fixed else None
        rugged = sample.finds or (nearly_warm and sample.rugged.any())
        self.crowds = self._crowds(of_units) if rugged else []
        self.drag = tuning.drag(sample, prior, self.single_slowness) ** DRAG_POWER if self.crowds else np.zeros(0)

        # The shares of moves that were taken.
        self.stepped: list[Array] = []
        self.joined: dict[int, list[float]] = defaultdict(list)
        self.leaps: list[float] = []

    def _crowds(self, of_units: UnitLikelihood) -> list[Crowd]:
        sample, (units, _, d) = self.sample, self.sample.chains.u.shape
        unscouted = np.arange(0 if sample.finds else units)
        newly_chaotic = np.setdiff1d(np.flatnonzero(sample.chaotic), sample.scouted)
        sample.scouted += newly_chaotic.tolist()
        surveys = {
            unit: (points, effort.survey_steps)
            for some, effort in [(np.setdiff1d(unscouted, newly_chaotic), BRIEF), (newly_chaotic, THOROUGH)]
            if len(some)
            for unit, points in zip(some, scout(of_units, some, d, effort, sample.rng), strict=True)
        }
        draws = np.concatenate([one.u for one in sample.recent(sample.units)], axis=1)

        def gathered(unit: int, seed: int) -> Crowd:
            finds = sample.finds[unit] if sample.finds else Finds(np.zeros((0, d)), np.zeros(0))
            crowd = Crowd(unit, finds, self.centres[unit, 0], self.widths, of_units, np.random.default_rng(seed))
            if unit in surveys:
                crowd.survey(*surveys[unit])
            crowd.gather(draws[unit])
            return crowd

        # With its own random numbers, a unit's crowds are the same in whichever thread they run.
        return list(self.each(gathered, range(units), sample.rng.integers(2**62, size=units)))

    def move_units(self, sweep: int, heat: float) -> None:
        sample, chains, mover = self.sample, self.sample.chains, self.mover
        mover.along_mixture(chains, self.mixtures, None, heat)
        if sweep % 4 == 0 or sample.stride.mean() < 0.95:  # a step of full length is only another jump
            self.stepped.append(mover.along_mixture(chains, self.mixtures, sample.stride[:, None], heat).mean(axis=1))
        if self.crowds:
            crowds = max(CROWDS * int(sample.chaotic.sum()), 1)
            counts = np.bincount(_by_need(self.drag, crowds, sample.rng))

            def offer(unit: int) -> None:
                for _ in range(counts[unit]):
                    self.crowds[unit].offer(chains, mover, heat)

            list(self.each(offer, np.argsort(-counts)[: np.count_nonzero(counts)]))  # the longest work first

    def move_population(self, sweep: int, heat: float) -> None:
        sample, chains, mover, group = self.sample, self.sample.chains, self.mover, self.groups[sweep]
        mover.population(chains)
        if sweep % 2:
            mover.from_population(chains, heat)
            mover.population(chains)
        if sweep % 2 == 0 or mover.tries == 1:
            taken = mover.together(chains, group, sample.reach[group] * self.steps[group], heat)
            self.joined[group].append(taken.mean())
        if self.landings and sweep % (1 if sample.leaping > 0.01 else 16) == 0:
            self.leaps.append(mover.leap(chains, self.landings, heat).mean())
        for value in _by_need(self.single_slowness**0.5, POOLED_VALUES if mover.tries > 1 else 0, sample.rng):
            usual = self.centres[..., value], self.widths[value]
            through_pools(mover, chains, value, usual, 0.7 * self.single_steps[value], heat)
        if heat < 1:  # where a likelihood is rugged, a chain that has cooled with a tiny spread never gets out
            chains.spreads = np.maximum(chains.spreads, LEAST_WARM_SPREAD * self.prior.spread_sd)

    def learn(self) -> None:
        """Leave in the sample what the next round should know."""
        sample, aim = self.sample, 0.3 if self.mover.tries == 1 else 0.5
        sample.stride = np.minimum(sample.stride * np.exp(2 * (np.mean(self.stepped, axis=0) - aim)), 1)
        for group, taken in self.joined.items():
            sample.reach[group] *= np.exp(2 * (np.mean(taken) - aim))
        if self.leaps:
            sample.leaping = float(np.mean(self.leaps))
        sample.finds = [crowd.finds for crowd in self.crowds]


def redraw_units(
    sample: Sample, prior: Prior, units: NDArray[np.intp], likelihood: LogLikelihood, rng: np.random.Generator
) -> Array:
    """Draws (units, n, d) of some units under a slightly different likelihood, with each chain's population held."""

    prior, chains = replace(prior, design=prior.design[units]), sample.chains.only(units)
    trace = replace(sample.units, draws=[one.only(units) for one in sample.units.draws])
    frame, mixtures = tuning.shapes(replace(sample, units=trace, rng=rng), prior)
    mover, draws = Mover(prior, frame, likelihood, LANES // len(chains.spreads), rng), []
    chains.log_likelihood = mover.scored(chains.u)
    for _ in range(REDRAWING_SWEEPS):
        mover.along_mixture(chains, mixtures, None, 1)
        mover.along_mixture(chains, mixtures, sample.stride[units, None], 1)
        mover.from_population(chains, 1)
        draws.append(chains.u.copy())
    return np.concatenate(draws[REDRAWING_SWEEPS // 3 :], axis=1)


def _by_need(worth: Array, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    return rng.choice(len(worth), count, p=0.9 * worth / worth.sum() + 0.1 / len(worth))


def _rescue(chains: Chains, rng: np.random.Generator) -> None:
    """During warm-up, a chain whose likelihood is far below all the usual ones takes another's place (Vrugt, 2016).

    A few starts end where every unit's likelihood is flat, and would take longer to leave than the whole run.
    """
    total = chains.log_likelihood.sum(axis=0)
    low, high = np.quantile(total, [0.25, 0.75])
    stuck = np.flatnonzero(total < low - 2 * (high - low))
    donors = rng.choice(np.flatnonzero(total >= low), len(stuck))
    chains.u[:, stuck], chains.log_likelihood[:, stuck] = chains.u[:, donors], chains.log_likelihood[:, donors]
    chains.effects[stuck], chains.spreads[stuck] = chains.effects[donors], chains.spreads[donors]
