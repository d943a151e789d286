"""Crowds of candidates for a unit whose likelihood is rugged (adaptive importance sampling; Cappé et al., 2008).

Where a model is chaotic, most of a posterior lies on spikes that one candidate in thousands will hit, and no slope
leads to them. So such a unit is offered thousands, drawn around those that did best before. No chain is put anywhere,
and no two chains are offered the same candidate: what has been found only shapes the drawing.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import softmax

from baserate.search.hierarchy.mixtures import Array, Mixtures, by_shares, fit_mixtures, normalised
from baserate.search.hierarchy.moves import FAILED, Chains, Mover, UnitLikelihood

CROWD, BLOCK = 1024, 64  # cores share out a crowd by blocks
HEARD = 8  # each candidate is picked from this many, by how well they suit its chain's population

SURVEYED, SCOUTS_HEEDED = 4096, 16  # candidates in a step of a survey; and the steps that scouts' points help to shape

REMEMBERED, SHAPING, PIECES, SLIGHT_BORROWING = 3000, 2000, 16, 0.1
LEVELLED, FLATTENING = 10, 0.8  # the best finds count alike, so that no one spike takes all the pieces
WIDENING = 1.3  # of the population, which is too narrow for as long as an outlying peak is not known
# One spike has others around it. So each piece also comes blurred, by these shares of the population's variance.
BLURS = {0: 0.3, 0.015: 0.3, 0.1: 0.15}  # each blur, and its share of a crowd
FOLLOWED, FOLLOWED_BLUR, FOLLOWED_SHARE = 16, 0.015, 0.15  # the very best finds, each a piece of its own
POPULATION_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Finds:
    """A unit's best candidates so far, the best first."""

    u: Array  # (n, d)
    worth: Array  # the log of each one's likelihood over the density with which it was drawn


@dataclass(eq=False)
class Crowd:
    """One round's crowds for one unit."""

    unit: int
    finds: Finds
    centre: Array  # the usual population's mean and SD, which stand in for each chain's own
    widths: Array
    likelihood: UnitLikelihood
    rng: np.random.Generator
    mixture: Mixtures = field(init=False)

    def survey(self, scouted: Array, steps: int) -> None:
        """Before any chain is offered anything, learn where the peaks hold their mass."""
        for step in range(steps):
            self._shape(scouted if step < SCOUTS_HEEDED else scouted[:0])
            self._tried(self.mixture.anywhere(SURVEYED, self.rng))

    def gather(self, draws: Array) -> None:
        """The chains' draws show where the posterior is broad, and the finds where it is hard to reach."""
        self._shape(self.rng.choice(draws, SHAPING))

    def _shape(self, points: Array) -> None:
        logs, population = self._log_weights(self.finds), np.diag(WIDENING * self.widths**2)
        if len(logs):
            weights = np.exp(FLATTENING * np.minimum(logs - np.sort(logs)[-LEVELLED], 0))
            points = np.concatenate([points, self.rng.choice(self.finds.u, SHAPING, p=weights / weights.sum())])
        fitted = fit_mixtures(points[None], PIECES, self.rng, SLIGHT_BORROWING)
        parts = [
            (np.log(share) + fitted.log_share[0], fitted.mean[0], fitted.covariance[0] + blur * population)
            for blur, share in BLURS.items()
        ]
        parts.append((np.log([POPULATION_SHARE]), self.centre[None], population[None]))
        if len(logs):  # a lone find gets no piece from the fit, and may be the first sight of a whole peak
            best, shares = self.finds.u[:FOLLOWED], FOLLOWED_SHARE * softmax(logs[:FOLLOWED] / 2) + 1e-9
            parts.append((np.log(shares), best, np.tile(FOLLOWED_BLUR * population, (len(best), 1, 1))))
        self.mixture = Mixtures(*(np.concatenate(one)[None] for one in zip(*parts, strict=True)))

    def offer(self, chains: Chains, mover: Mover, heat: float) -> None:
        """Picking costs no run of the model, and the weights make up for it (Naesseth, Lindsten & Schön, 2015)."""
        own, count = slice(self.unit, self.unit + 1), len(chains.spreads)
        prior, mixture = replace(mover.prior, design=mover.prior.design[own]), self.mixture
        mover, chains = replace(mover, prior=prior, tries=CROWD // count, rng=self.rng), chains.only(own)

        def suiting(heard: Array) -> tuple[Array, Array]:
            logs = mover.log_prior(chains, heard) - self._log_usual(heard)
            return normalised(logs.reshape(1, -1, HEARD).swapaxes(1, 2))

        heard = mixture.anywhere(CROWD * HEARD, self.rng)
        going, shares = suiting(heard)
        candidates = heard[:, np.arange(CROWD) * HEARD + by_shares(shares, self.rng, 1)[0]]
        scores, density = self._tried(candidates)
        rivals = mixture.anywhere(count * HEARD, self.rng)  # the present values are weighed as if they were picked too
        rivals[:, ::HEARD] = chains.u
        staying = suiting(rivals)[0] + self._log_usual(chains.u) - mixture.at(chains.u)[0]
        mover.offer(chains, candidates, scores, staying, going + self._log_usual(candidates) - density, heat)

    def _log_usual(self, u: Array) -> Array:
        z = (u - self.centre) / self.widths
        return -0.5 * np.einsum("...j,...j->...", z, z)

    def _log_weights(self, finds: Finds) -> Array:
        return finds.worth + self._log_usual(finds.u) / WIDENING**2

    def _tried(self, u: Array) -> tuple[Array, Array]:
        """The log likelihood and log density of candidates (1, n, d). The best are remembered."""
        blocks = u.reshape(-1, BLOCK, u.shape[2])
        scores = np.maximum(self.likelihood(blocks, np.full(len(blocks), self.unit)), FAILED).reshape(1, -1)
        density = self.mixture.at(u)[0]
        finds = Finds(np.concatenate([self.finds.u, u[0]]), np.append(self.finds.worth, scores - density))
        best = np.argsort(-self._log_weights(finds), kind="stable")[:REMEMBERED]
        self.finds = Finds(finds.u[best], finds.worth[best])
        return scores, density
