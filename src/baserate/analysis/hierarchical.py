"""The hierarchical fit: each person's estimate borrows strength from the group."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from baserate.analysis.empirical_bayes import Modes, Population, expectation, integrated_likelihood, maximisation
from baserate.analysis.likelihood import Estimates, Likelihood
from baserate.analysis.maximum_likelihood import PEOPLE_PER_PIECE, maximum_likelihood
from baserate.analysis.randomness import stream
from baserate.analysis.space import Space
from baserate.analysis.workers import Workers
from baserate.errors import BaserateError
from baserate.progress import progress
from baserate.results import Table

MOST_ROUNDS, QUICK_ROUNDS = 200, 20
SETTLED = 1e-3
FEWEST_PEOPLE = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class HierarchicalEstimates(Estimates):
    space: Space
    population: Population
    rounds: int
    converged: bool
    integrated_bic: float

    @property
    def group(self) -> pd.DataFrame:
        """On each parameter's own scale, where the population's mean becomes its median."""
        z = np.array([[0], [-1.645], [1.645]])
        shares = expit(self.population.mean + z * self.population.variance**0.5)
        columns = dict(zip(["median", "5% of people below", "5% above"], map(self.space.named, shares), strict=True))
        return pd.DataFrame(columns).rename_axis("parameter")

    @property
    def cautions(self) -> list[str]:
        cautions = [] if self.converged else [f"the hierarchical fit had not converged after {self.rounds} rounds."]
        if repaired := int(self.columns["hessian_repaired"].sum()):
            cautions.append(f"for {repaired} people the posterior has no clear peak, so their evidence is rough.")
        return cautions

    def parts(self, participants: tuple[str, ...]) -> list[str | Table]:
        return [
            Table("population", "The fitted population", self.group, None),
            f"Integrated BIC: {self.integrated_bic:.1f}.",
        ]

    def facts(self, participants: tuple[str, ...]) -> dict[str, Any]:
        return {
            "population": self.group.set_axis(["median", "low", "high"], axis=1).to_dict("index"),
            "converged": self.converged,
            "rounds": self.rounds,
            "integrated_bic": self.integrated_bic,
            "log_prior": self.columns["log_prior"].sum(),
        }


def hierarchical(
    likelihoods: Sequence[Likelihood], seed: int, workers: Workers, *, quick: bool = False
) -> list[Estimates]:
    if likelihoods[0].people < FEWEST_PEOPLE:
        raise BaserateError(f"A hierarchical fit needs at least {FEWEST_PEOPLE} participants. Use --method ml.")
    separate = maximum_likelihood(likelihoods, seed, workers, quick=True)
    rounds = QUICK_ROUNDS if quick else MOST_ROUNDS
    return [
        _fit(likelihood, start, seed, workers, rounds) if likelihood.space.size and start.ok else start
        for likelihood, start in zip(likelihoods, separate, strict=True)
    ]


def _unbounded(likelihood: Likelihood, h: NDArray[np.float64], person: NDArray[np.intp]) -> NDArray[np.float64]:
    """h is the logit of a parameter's place between its bounds."""
    return likelihood(expit(h), person)


def _fit(likelihood: Likelihood, separate: Estimates, seed: int, workers: Workers, most_rounds: int) -> Estimates:
    space, pieces = likelihood.space, likelihood.split(PEOPLE_PER_PIECE)
    functions = [partial(_unbounded, piece) for piece in pieces]
    rows = np.split(np.arange(likelihood.people), np.cumsum([piece.people for piece in pieces])[:-1])
    defaults = np.array([parameter.share(parameter.default) for parameter in space.free])
    population = Population(logit(np.clip(defaults, 0.1, 0.9)), np.full(space.size, 4.0))
    own = logit(np.clip(separate.points, 0.02, 0.98))
    found: Sequence[Modes | None] = [None] * len(pieces)

    with progress(f"Hierarchical fit of {space.model.name}", most_rounds) as advance:
        for rounds in range(1, most_rounds + 1):
            starts = np.stack([own, np.broadcast_to(population.mean, own.shape)], axis=1)
            if rounds == 1:
                more = population.mean + 2 * stream(seed, "starts").standard_normal((6, space.size))
                starts = np.concatenate([starts, np.broadcast_to(more, (len(own), *more.shape))], axis=1)
            steps = zip(functions, rows, found, strict=True)
            found = latest = workers.run(
                None, [partial(expectation, f, population, starts[r], old) for f, r, old in steps]
            )
            modes = Modes(*map(np.concatenate, zip(*latest, strict=True)))
            own, updated = modes.h, maximisation(modes)
            if (converged := updated.distance(population) <= SETTLED) or rounds == most_rounds:
                break
            population = updated
            advance()

    work = [
        partial(integrated_likelihood, f, population, m, stream(seed, "draws"))
        for f, m in zip(functions, latest, strict=True)
    ]
    integrated, effective = map(np.concatenate, zip(*workers.run(None, work), strict=True))
    return HierarchicalEstimates(
        points=expit(own),
        log_likelihood=likelihood(expit(own), np.arange(len(own))),
        starts_agree=None,
        columns={
            "log_prior": population.log_density(own),
            "log_evidence": modes.log_evidence,
            "effective_draws": effective,
            "hessian_repaired": modes.repaired,
        },
        space=space,
        population=population,
        rounds=rounds,
        converged=converged,
        integrated_bic=-2 * integrated.sum() + 2 * space.size * np.log(likelihood.responses.sum()),
    )
