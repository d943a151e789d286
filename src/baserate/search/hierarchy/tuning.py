"""What the draws so far say about how the next round should move."""

import numpy as np
from numpy.typing import NDArray

from baserate.search.hierarchy.mixtures import Array, Mixtures, fit_mixtures
from baserate.search.hierarchy.moves import Frame, Prior
from baserate.search.hierarchy.sample import Sample

MOST_PIECES = 64
LEAP_PIECES, MOST_LEAPING = 8, 32  # the second is in effects and spreads
STRETCHES = 4  # of each chain


def usual(sample: Sample, prior: Prior) -> tuple[Array, Array]:
    """The means (units, 1, d) and SDs (d,) of new units from the populations that were drawn lately."""
    effects, spreads = np.split(np.concatenate(sample.recent(sample.population)), [len(prior.effect_sd)], axis=1)
    means = prior.means(effects[:: max(len(effects) // 256, 1)])
    return means.mean(axis=1, keepdims=True), np.sqrt(np.square(spreads).mean(axis=0) + means.var(axis=1).mean(axis=0))


def shapes(sample: Sample, prior: Prior) -> tuple[Frame, Mixtures]:
    recent = sample.recent(sample.units)
    u = np.concatenate([one.u for one in recent], axis=1)
    means = prior.means(np.concatenate([one.effects for one in recent]))
    spreads, d = np.concatenate([one.spreads for one in recent]), u.shape[2]
    variance = np.square(spreads).mean(axis=0) + means.var(axis=1, keepdims=True)
    precision = np.maximum(1 / (u.var(axis=1, keepdims=True) + 1e-12) - 1 / variance, 0)
    pull = u.mean(axis=1, keepdims=True) * (precision + 1 / variance) - means.mean(axis=1, keepdims=True) / variance
    frame = Frame(precision, np.where(precision > 0, pull, 0))
    origin, scale = frame.at(means, spreads)
    pieces = max(min(max(d**3 // 8, 3), MOST_PIECES, u.shape[1] // (12 * d)), 1)
    return frame, fit_mixtures(((u - origin) / scale)[:, :: max(u.shape[1] // (250 * pieces), 1)], pieces, sample.rng)


def landings(sample: Sample) -> Mixtures | None:
    """Where a whole population may leap to."""
    draws = np.concatenate(sample.recent(sample.population))
    count, d = draws.shape
    pieces = min(LEAP_PIECES, count // (12 * d))
    return (
        fit_mixtures(draws[None, :: max(count // 8000, 1)], pieces, sample.rng)
        if pieces and d <= MOST_LEAPING
        else None
    )


def joint_steps(sample: Sample, prior: Prior, groups: NDArray[np.intp]) -> tuple[list[Array], Array]:
    """For each group: steps shaped like the posterior of its effects and spreads, and how far its chains differ."""
    draws = np.array(sample.recent(sample.population))
    apart = draws.mean(axis=0).var(axis=0) / (draws.var(axis=(0, 1)) + 1e-12) + 1e-6
    steps, slowness = [], []
    for group in range(groups.max() + 1):
        own = np.append(prior.design[:, groups == group].any(axis=(0, 1)), groups == group)
        steps.append(np.zeros((len(own), own.sum())))
        steps[-1][own] = np.linalg.cholesky(np.cov(np.concatenate(draws[..., own]).T) + 1e-8 * np.eye(own.sum()))
        slowness.append(apart[own].max())
    return steps, np.array(slowness) ** 2


def drag(sample: Sample, prior: Prior, slowness: Array) -> Array:
    """How much each unit holds the population back, given how slowly each value's population mixes.

    A unit pulls on the mean by its z, and on the spread by its z². If it mixed well, its average pull would be the
    same in every stretch of every chain.
    """
    z = np.array([(one.u - prior.means(one.effects)) / one.spreads for one in sample.recent(sample.units)])
    stretches = np.array_split(np.stack([z, z**2 / 2**0.5], axis=1), min(STRETCHES, len(z)))
    pulls = np.concatenate([one.mean(axis=0) for one in stretches], axis=2)
    return pulls.var(axis=2).sum(axis=0) @ slowness
