"""A mixture of Normal distributions for each unit, fitted to its draws so far. Its pieces follow a curved ridge."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

BORROWED = 0.25  # from the covariance of all draws, by a piece that has few of its own
FITTING_STEPS, UNITS_AT_ONCE = 10, 16
WIDE_SHARE, WIDENING = 0.05, 4.0  # one more piece covers the tails, so that no chain is stranded there


@dataclass(frozen=True, eq=False)
class Mixtures:
    log_share: Array  # (units, pieces)
    mean: Array  # (units, pieces, d)
    covariance: Array  # (units, pieces, d, d)

    @cached_property
    def root(self) -> Array:
        return np.asarray(np.linalg.cholesky(self.covariance), float)

    @cached_property
    def _coefficients(self) -> Array:
        """A Normal log density is linear in a point's `_terms`."""
        precision, (i, j) = np.linalg.inv(self.covariance), _pairs(self.mean.shape[-1])
        pull = (precision @ self.mean[..., None])[..., 0]
        log_scale = np.log(np.diagonal(self.root, axis1=2, axis2=3)).sum(axis=2)
        constant = self.log_share - log_scale - (pull * self.mean).sum(axis=2) / 2
        return np.concatenate([constant[..., None], pull, -precision[..., i, j] * np.where(i == j, 0.5, 1)], axis=2)

    def at(self, points: Array) -> tuple[Array, Array]:
        """(units, n, d) -> the log density (units, n) up to a constant, and each piece's share (units, pieces, n)."""
        return normalised(self._coefficients @ _terms(points))

    def draw(self, piece: NDArray[np.intp], centre: Array | None, noise: Array) -> Array:
        """`centre`, by default the piece's mean, plus standard Normal noise (units, n, d) given the piece's shape."""
        own = np.arange(len(piece))[:, None], piece
        return (self.mean[own] if centre is None else centre) + np.einsum("ncij,ncj->nci", self.root[own], noise)

    def anywhere(self, count: int, rng: np.random.Generator) -> Array:
        """(units, count, d): draws from the whole mixtures."""
        units, _, d = self.mean.shape
        noise, edges = rng.standard_normal((units, count, d)), np.exp(self.log_share).cumsum(axis=1)
        piece = np.array([np.searchsorted(own[:-1], own[-1] * rng.random(count)) for own in edges])
        return self.draw(piece, None, noise)


def by_shares(weights: Array, rng: np.random.Generator, axis: int) -> NDArray[np.intp]:
    edges = weights.cumsum(axis=axis)
    total = edges.take([-1], axis=axis)
    return np.minimum((edges < total * rng.random(total.shape)).sum(axis=axis), weights.shape[axis] - 1)


def _pairs(d: int) -> tuple[NDArray[np.intp], ...]:
    return np.nonzero(np.tri(d, dtype=bool))


def _terms(points: Array) -> Array:
    """(units, n, d) -> (units, terms, n): 1, each value, and the product of each pair."""
    values, (i, j) = np.ascontiguousarray(points.swapaxes(1, 2)), _pairs(points.shape[2])
    return np.concatenate([np.ones_like(values[:, :1]), values, values[:, i] * values[:, j]], axis=1)


def normalised(logs: Array) -> tuple[Array, Array]:
    top = logs.max(axis=1, keepdims=True)
    shares = np.exp(np.maximum(logs - top, -200))
    total = shares.sum(axis=1, keepdims=True)
    return (top + np.log(total))[:, 0], shares / total


def fit_mixtures(draws: Array, pieces: int, rng: np.random.Generator, borrowing: float = BORROWED) -> Mixtures:
    """(units, draws, d) -> their mixtures, by expectation and maximisation."""
    parts = [
        _fitted(draws[first : first + UNITS_AT_ONCE], pieces, rng, borrowing)
        for first in range(0, len(draws), UNITS_AT_ONCE)
    ]
    return Mixtures(*map(np.concatenate, zip(*parts, strict=True)))


def _fitted(draws: Array, pieces: int, rng: np.random.Generator, borrowing: float) -> tuple[Array, Array, Array]:
    units, count, d = draws.shape
    terms, (i, j) = _terms(draws), _pairs(d)

    def moments(shares: Array) -> tuple[Array, Array, Array]:
        sums = shares @ terms.swapaxes(1, 2)
        size = sums[..., :1] + 1e-9
        mean, products = sums[..., 1 : d + 1] / size, np.empty((units, shares.shape[1], d, d))
        products[..., i, j] = products[..., j, i] = sums[..., d + 1 :] / size
        return size[..., 0], mean, products - mean[..., None] * mean[..., None, :] + 1e-8 * np.eye(d)

    _, centre, whole = moments(np.ones((units, 1, count)))
    fitted = Mixtures(
        np.zeros((units, pieces)), draws[:, rng.choice(count, pieces)], np.repeat(whole / 2, pieces, axis=1)
    )
    for _ in range(FITTING_STEPS):
        size, mean, covariance = moments(normalised(fitted._coefficients @ terms)[1])
        # A chain that has stood still must not get a piece that is a needle.
        borrowed = borrowing * (d / (d + size))[..., None, None]
        fitted = Mixtures(np.log((size + 1) / (count + pieces)), mean, covariance + borrowed * whole / 2)
    return (
        np.column_stack([fitted.log_share + np.log1p(-WIDE_SHARE), np.full(units, np.log(WIDE_SHARE))]),
        np.concatenate([fitted.mean, centre], axis=1),
        np.concatenate([fitted.covariance, WIDENING * whole], axis=1),
    )
