"""The mathematics of the hierarchical fit (Huys et al., 2011). Each person's h is Normal(mean, variance)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from baserate.analysis.search.quasi_newton import minimise
from baserate.analysis.search.sampling import best

LogLikelihood = Callable[[NDArray[np.float64], NDArray[np.intp]], NDArray[np.float64]]  # (h, person)

LEAST_VARIANCE = 1e-4
HESSIAN_STEP = 0.05  # wide enough to see past a rugged surface
DRAWS, FEWEST_EFFECTIVE = 2000, 50


@dataclass(frozen=True, eq=False)
class Population:
    mean: NDArray[np.float64]
    variance: NDArray[np.float64]

    def log_density(self, h: NDArray[np.float64]) -> NDArray[np.float64]:
        return -0.5 * (np.square(h - self.mean) / self.variance + np.log(2 * np.pi * self.variance)).sum(axis=-1)

    def distance(self, other: "Population") -> float:
        return float(np.abs([self.mean - other.mean, self.variance**0.5 - other.variance**0.5]).max())


class Modes(NamedTuple):
    """A Normal approximation to each person's posterior."""

    h: NDArray[np.float64]  # (people, d)
    covariance: NDArray[np.float64]  # (people, d, d)
    log_evidence: NDArray[np.float64]  # Laplace's
    repaired: NDArray[np.bool_]  # whether the Hessian was not positive definite


def _for_each(log_likelihood: LogLikelihood, h: NDArray[np.float64]) -> NDArray[np.float64]:
    people, count, d = h.shape
    return log_likelihood(h.reshape(-1, d), np.repeat(np.arange(people), count)).reshape(people, count)


def expectation(
    log_likelihood: LogLikelihood, population: Population, starts: NDArray[np.float64], before: Modes | None = None
) -> Modes:
    """The E step, from starts (people, n, d). The last round's curvature makes the descent short."""

    def loss(h: NDArray, person: NDArray) -> NDArray:
        return -log_likelihood(h, person) - population.log_density(h)

    known = np.asarray(np.linalg.inv(before.covariance), float) if before else None
    found = minimise(loss, starts, 12 if before else 60, 1e-5, (-np.inf, np.inf), first_step=0.5, curvature_guess=known)
    h, lowest = (array[:, 0] for array in best(*found, 1))

    information = -_hessian(log_likelihood, h)
    precision = np.diag(1 / population.variance)
    repaired = ~np.isfinite(information).all(axis=(1, 2))
    information[repaired] = 0
    repaired |= np.linalg.eigvalsh(information + precision)[:, 0] <= 0
    values, vectors = np.linalg.eigh(information[repaired])
    information[repaired] = (vectors * np.maximum(values, 0)[:, None]) @ vectors.swapaxes(1, 2)
    covariance = np.asarray(np.linalg.inv(information + precision), float)
    evidence = -lowest + h.shape[1] / 2 * np.log(2 * np.pi) + np.linalg.slogdet(covariance)[1] / 2
    return Modes(h, covariance, evidence, repaired)


def _hessian(log_likelihood: LogLikelihood, h: NDArray[np.float64]) -> NDArray[np.float64]:
    """By central differences: the second difference along each axis, and along the sum of each pair."""
    people, d = h.shape
    i, j = np.array(list(combinations(range(d), 2)), int).reshape(-1, 2).T
    directions = HESSIAN_STEP * np.concatenate([np.eye(d), np.eye(d)[i] + np.eye(d)[j]])
    values = _for_each(log_likelihood, h[:, None] + np.concatenate([np.zeros((1, d)), directions, -directions]))
    hessian = np.zeros((people, d, d))
    with np.errstate(invalid="ignore"):
        second = (values[:, 1:].reshape(people, 2, -1).sum(axis=1) - 2 * values[:, :1]) / HESSIAN_STEP**2
        hessian[:, range(d), range(d)] = second[:, :d]
        hessian[:, i, j] = hessian[:, j, i] = (second[:, d:] - second[:, i] - second[:, j]) / 2
    return hessian


def maximisation(modes: Modes) -> Population:
    """The M step. Without each person's own uncertainty the variance would collapse."""
    spread = modes.h.var(axis=0) + np.diagonal(modes.covariance, axis1=1, axis2=2).mean(axis=0)
    return Population(modes.h.mean(axis=0), np.maximum(spread, LEAST_VARIANCE))


def integrated_likelihood(
    log_likelihood: LogLikelihood, population: Population, modes: Modes, rng: np.random.Generator
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each person's log likelihood averaged over the population, and the effective number of draws behind it."""
    people, d = modes.h.shape
    z = rng.standard_normal((DRAWS, d))
    from_population = np.broadcast_to(population.mean + population.variance**0.5 * z, (people, DRAWS, d))
    weights = _for_each(log_likelihood, from_population)
    if (sparse := ~(_effective(weights) >= FEWEST_EFFECTIVE)).any():
        # Importance sampling around each mode, from a t distribution, whose heavy tails keep the weights bounded.
        from scipy.stats import multivariate_t

        proposal = multivariate_t(np.zeros(d), df=4)
        t, root = proposal.rvs(DRAWS, random_state=rng).reshape(DRAWS, d), np.linalg.cholesky(modes.covariance)
        h = modes.h[:, None] + t @ root.swapaxes(1, 2)
        drawn_with = proposal.logpdf(t) - np.linalg.slogdet(root)[1][:, None]
        weights[sparse] = (_for_each(log_likelihood, h) + population.log_density(h) - drawn_with)[sparse]
    return logsumexp(weights, axis=1) - np.log(DRAWS), _effective(weights)


def _effective(log_weights: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):
        return np.exp(2 * logsumexp(log_weights, axis=1) - logsumexp(2 * log_weights, axis=1))
