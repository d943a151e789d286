"""The moves of one sweep. Each leaves the posterior as it is.

Unit n has the values u[n] ~ Normal(design[n] @ effects, spreads), and a likelihood that depends on them alone.
A move may offer each chain several candidates, which fills the lanes with fewer and therefore longer chains.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baserate.search.hierarchy.mixtures import Array, Mixtures, by_shares

LogLikelihood = Callable[[Array], Array]  # (units, n, d) -> (units, n); minus infinity where the model fails
UnitLikelihood = Callable[[Array, NDArray[np.intp]], Array]  # the same, for the units that are listed
FAILED = -1e9  # a finite stand-in, so that a chain which starts where the model fails can still move


@dataclass(frozen=True, eq=False)
class Prior:
    design: Array  # (units, d, effects). No effect acts on the values of two groups
    effect_sd: Array  # each effect is Normal(0, this)
    spread_sd: Array  # each spread is HalfNormal(this)
    group: NDArray[np.intp]  # for each of the d values
    fixed: Callable[[Array], Array] | None = None  # in place of a population: each value's own log density

    @cached_property
    def _flat(self) -> Array:
        return np.ascontiguousarray(self.design.swapaxes(1, 2))

    @cached_property
    def products(self) -> Array:
        return np.einsum("nja,njb->jab", self.design, self.design)

    def means(self, effects: Array) -> Array:
        """(n, effects) -> (units, n, d)."""
        return effects @ self._flat


@dataclass(eq=False)
class Chains:
    """Where each chain stands. Moves change this in place."""

    u: Array  # (units, chains, d)
    log_likelihood: Array  # (units, chains)
    effects: Array  # (chains, effects)
    spreads: Array  # (chains, d)

    def only(self, units: NDArray[np.intp] | slice) -> "Chains":
        """With a slice, moves of the part change the whole."""
        return replace(self, u=self.u[units], log_likelihood=self.log_likelihood[units])


@dataclass(frozen=True, eq=False)
class Frame:
    """Coordinates in which a unit's posterior hardly depends on the population (Papaspiliopoulos et al., 2007).

    Each value's likelihood is stood in for by a Normal one. The value is then measured from the posterior mean that
    this would give, in units of the posterior SD. The stand-in only guides the moves, so it need not be right.
    """

    precision: Array  # (units, 1, d); 0 where the data say nothing
    pull: Array  # the precision times the likeliest value

    def at(self, means: Array, spreads: Array) -> tuple[Array, Array]:
        """The origin and the unit of measurement, for these populations."""
        variance = 1 / (self.precision + spreads**-2)
        return (self.pull + means / spreads**2) * variance, np.sqrt(variance)


@dataclass(frozen=True, eq=False)
class Mover:
    prior: Prior
    frame: Frame
    likelihood: LogLikelihood
    tries: int
    rng: np.random.Generator

    def _each_try(self, values: NDArray, axis: int = 1) -> NDArray:
        return np.repeat(values, self.tries, axis=axis)

    def scored(self, candidates: Array) -> Array:
        return np.maximum(self.likelihood(candidates), FAILED)

    def log_prior(self, chains: Chains, u: Array) -> Array:
        if self.prior.fixed:
            return self.prior.fixed(u).sum(axis=2)
        by_chain = u.reshape(len(u), len(chains.spreads), -1, u.shape[2])
        z = (by_chain - self.prior.means(chains.effects)[:, :, None]) / chains.spreads[:, None]
        return -0.5 * np.einsum("nctj,nctj->nct", z, z).reshape(u.shape[:2])

    def _choose(self, own: Array, offered: Array) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Pick a candidate by its log weight, and take it or stay (Liu, 1996)."""
        offered = offered.reshape(*own.shape, self.tries)
        first = np.arange(own.shape[-1]) * self.tries
        if self.tries == 1:
            return np.broadcast_to(first, own.shape), offered[..., 0] - own > -self.rng.standard_exponential(own.shape)
        top = np.maximum(offered.max(axis=-1), own)
        weights = np.exp(offered - top[..., None])
        pick, total = by_shares(weights, self.rng, -1), weights.sum(axis=-1)
        others = total - np.take_along_axis(weights, pick[..., None], -1)[..., 0] + np.exp(own - top)
        return first + pick, self.rng.random(own.shape) * others < total

    def _move_units(self, chains: Chains, candidates: Array, own: Any, offered: Any, heat: float) -> NDArray[np.bool_]:
        return self.offer(chains, candidates, self.scored(candidates), own, offered, heat)

    def offer(
        self, chains: Chains, candidates: Array, scores: Array, own: Any, offered: Any, heat: float
    ) -> NDArray[np.bool_]:
        pick, taken = self._choose(heat * chains.log_likelihood + own, heat * scores + offered)
        rows = np.nonzero(taken)[0], pick[taken]
        chains.u[taken], chains.log_likelihood[taken] = candidates[rows], scores[rows]
        return taken

    def along_mixture(self, chains: Chains, mixtures: Mixtures, stride: Array | None, heat: float) -> NDArray[np.bool_]:
        """Step within the piece where each unit stands (Cotter et al., 2013), or with no `stride` jump to any piece."""
        units, count, d = chains.u.shape
        origin, scale = self.frame.at(self.prior.means(chains.effects), chains.spreads)
        here = (chains.u - origin) / scale
        density, shares = mixtures.at(here)
        if stride is None:
            candidates = mixtures.anywhere(count * self.tries, self.rng)
        else:
            noise = self.rng.standard_normal((units, count * self.tries, d))
            # Going by way of a midpoint makes the present point and its candidates interchangeable.
            piece, size = (
                by_shares(shares, self.rng, 1),
                np.minimum(stride * self.rng.lognormal(0, 0.7, density.shape), 1)[..., None],
            )
            mean, kept = mixtures.mean[np.arange(units)[:, None], piece], np.sqrt(1 - size**2)
            midpoint = mixtures.draw(
                piece, mean + kept * (here - mean), size * self.rng.standard_normal(chains.u.shape)
            )
            centre = self._each_try(mean + kept * (midpoint - mean))
            candidates = mixtures.draw(self._each_try(piece), centre, self._each_try(size) * noise)
        offered = -mixtures.at(candidates)[0]
        candidates = self._each_try(origin) + self._each_try(scale) * candidates
        own, offered = self.log_prior(chains, chains.u) - density, self.log_prior(chains, candidates) + offered
        return self._move_units(chains, candidates, own, offered, heat)

    def from_population(self, chains: Chains, heat: float) -> None:
        """Redraw one or two of each unit's values from the population, to cross ground that the data leave flat."""
        units, count, d = chains.u.shape
        chosen = (self.rng.integers(d, size=(2, units, count, 1)) == np.arange(d)).any(axis=0)
        noise = self.rng.standard_normal((units, count * self.tries, d))
        fresh = self._each_try(self.prior.means(chains.effects)) + self._each_try(chains.spreads, 0) * noise
        self._move_units(chains, np.where(self._each_try(chosen), fresh, self._each_try(chains.u)), 0, 0, heat)

    def population(self, chains: Chains) -> None:
        """The effects and the spreads, given the units. This needs no likelihood."""
        prior, units = self.prior, len(chains.u)
        weight = chains.spreads**-2
        precision = np.tensordot(weight, prior.products, 1) + np.diag(prior.effect_sd**-2)
        pull = np.tensordot(chains.u * weight, prior.design, ((0, 2), (0, 1)))[..., None]
        noise = np.linalg.cholesky(precision) @ self.rng.standard_normal(pull.shape)
        chains.effects = np.asarray(np.linalg.solve(precision, pull + noise)[..., 0], float)
        squares = np.square(chains.u - prior.means(chains.effects)).sum(axis=0)
        offered = np.sqrt(squares / self.rng.chisquare(units - 1, squares.shape))
        taken = (chains.spreads**2 - offered**2) / (2 * prior.spread_sd**2) > -self.rng.standard_exponential(
            squares.shape
        )
        chains.spreads = np.where(taken, offered, chains.spreads)

    def together(self, chains: Chains, group: int, steps: Array, heat: float) -> NDArray[np.bool_]:
        """Shift and stretch one group's population, and carry the units along.

        Given the units, a small spread pins the population, and given the population it pins the units.
        `steps` turns standard Normal noise into a change of the effects and then of the spreads.
        """
        count = len(chains.effects)
        here = np.hstack([chains.effects, chains.spreads])
        midpoint = here + self.rng.standard_normal((count, steps.shape[1])) @ steps.T
        there = self._each_try(midpoint, 0) + self.rng.standard_normal((count * self.tries, steps.shape[1])) @ steps.T
        return self._carry(chains, self.prior.group == group, there, 0, 0, heat)

    def leap(self, chains: Chains, mixture: Mixtures, heat: float) -> NDArray[np.bool_]:
        """Jump to a whole new population from a mixture, and carry the units along.

        Where units are alike, parameters trade off along a curved ridge that no one group's moves can follow.
        """
        here = np.hstack([chains.effects, chains.spreads])[None]
        there = mixture.anywhere(len(chains.effects) * self.tries, self.rng)
        everything = np.ones(len(self.prior.group), bool)
        return self._carry(chains, everything, there[0], -mixture.at(here)[0][0], -mixture.at(there)[0][0], heat)

    def _carry(
        self, chains: Chains, own: NDArray[np.bool_], there: Array, staying: Any, going: Any, heat: float
    ) -> NDArray[np.bool_]:
        """Offer the populations `there`, with the units' `own` values. `staying` and `going` undo the proposal."""
        prior = self.prior
        effects, spreads = np.split(there, [len(prior.effect_sd)], axis=1)
        possible = (spreads > 0).all(axis=1)
        spreads = np.abs(spreads)
        frame = Frame(self.frame.precision[..., own], self.frame.pull[..., own])
        means, new_means = prior.means(chains.effects)[..., own], prior.means(effects)[..., own]
        origin, scale = frame.at(means, chains.spreads[:, own])
        new_origin, new_scale = frame.at(new_means, spreads[:, own])
        candidates = self._each_try(chains.u)
        candidates[..., own] = new_origin + new_scale * self._each_try((chains.u[..., own] - origin) / scale)
        scores = self.scored(candidates)

        def log_density(effects: Array, spreads: Array, apart: Array, scale: Array, scores: Array) -> Array:
            squares = np.square(effects / prior.effect_sd).sum(axis=1) + np.square(spreads / prior.spread_sd).sum(
                axis=1
            )
            squares += np.square(apart / spreads[:, own]).sum(axis=(0, 2))
            stretch = np.log(scale / spreads[:, own]).sum(axis=(0, 2))
            return heat * scores.sum(axis=0) + stretch - squares / 2

        now = log_density(chains.effects, chains.spreads, chains.u[..., own] - means, scale, chains.log_likelihood)
        offered = log_density(effects, spreads, candidates[..., own] - new_means, new_scale, scores)
        pick, taken = self._choose(now + staying, np.where(possible, offered + going, -np.inf))
        pick = pick[taken]
        chains.u[:, taken], chains.log_likelihood[:, taken] = candidates[:, pick], scores[:, pick]
        chains.effects[taken], chains.spreads[taken] = effects[pick], spreads[pick]
        return taken
