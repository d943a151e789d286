"""Each person's posterior, sampled with emcee."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betaln, expit, log_expit, logit

from baserate.analysis.likelihood import Estimates, Likelihood
from baserate.analysis.maximum_likelihood import maximum_likelihood
from baserate.analysis.randomness import stream
from baserate.analysis.search.quasi_newton import minimise
from baserate.analysis.search.sampling import best
from baserate.analysis.space import Space
from baserate.analysis.workers import Workers
from baserate.errors import BaserateError, require
from baserate.results import Table

# A Beta(1.5, 1.5) prior on each parameter's place between its bounds: nearly flat, but zero at the bounds.
PRIOR_SHAPE = 1.5
WALKERS, DRAWS = 64, 100
STEPS_PER_PARAMETER = 400  # of which the first third is warm-up
MIXED = 1.05  # R-hat


def _arviz() -> Any:
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # it announces its next version
        import arviz
    return arviz


@dataclass(frozen=True, eq=False, kw_only=True)
class PosteriorEstimates(Estimates):
    """`points` and `log_likelihood` are the maximum likelihood fit, so that BIC holds no prior."""

    space: Space
    modes: NDArray[np.float64]
    samples: NDArray[np.float64]  # (walkers, draws, people, free parameters) in the unit cube

    def inference_data(self, participants: Sequence[Any]) -> Any:
        values = {one.name: one.at(self.samples[..., axis]) for axis, one in enumerate(self.space.free)}
        dims = {name: ["participant"] for name in values}
        return _arviz().from_dict(posterior=values, coords={"participant": list(participants)}, dims=dims)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        data = self.inference_data(range(len(self.points)))
        r_hat, effective = _arviz().rhat(data), _arviz().ess(data)
        tables = {}
        for axis, one in enumerate(self.space.free):
            draws = data.posterior[one.name].to_numpy()
            low, high = np.quantile(draws, [0.05, 0.95], axis=(0, 1))
            estimates = {
                "ml": one.at(self.points[:, axis]),
                "map": one.at(self.modes[:, axis]),
                "mean": draws.mean(axis=(0, 1)),
            }
            checks = {"r_hat": r_hat[one.name].to_numpy(), "ess": effective[one.name].to_numpy()}
            tables[one.name] = pd.DataFrame({**estimates, "low": low, "high": high, **checks})
        return (
            pd.concat(tables, names=["parameter", "participant"]).swaplevel().sort_index(level=0, sort_remaining=False)
        )

    def summary(self, participants: tuple[str, ...]) -> pd.DataFrame:
        return self._summary.rename(index=dict(enumerate(participants)), level="participant")

    @property
    def cautions(self) -> list[str]:
        unmixed = int((~(self._summary["r_hat"] <= MIXED)).groupby("participant").any().sum())
        return [f"for {unmixed} people R-hat is above {MIXED}, so do not trust their intervals."] if unmixed else []

    def parts(self, participants: tuple[str, ...]) -> list[str | Table]:
        table = self.summary(participants).set_axis(["ML", "MAP", "mean", "5%", "95%", "R-hat", "ESS"], axis=1)
        title = "Maximum likelihood, MAP and posterior mean, with 90% intervals"
        return [Table("posterior", title, table, None, {"R-hat": ".3f", "ESS": ".0f"})]

    def facts(self, participants: tuple[str, ...]) -> dict[str, Any]:
        return {"posterior": self.summary(participants).reset_index().to_dict("records")}


def posterior(likelihoods: Sequence[Likelihood], seed: int, workers: Workers) -> list[Estimates]:
    require("posterior", "emcee", "arviz")
    (likelihood,) = likelihoods
    if not likelihood.space.size:
        raise BaserateError("Every parameter is fixed, so there is no posterior. Leave one free.")
    (separate,) = maximum_likelihood([likelihood], seed, workers)
    if not separate.ok:
        return [separate]
    work = [partial(_sample, one, point, seed) for one, point in zip(likelihood.split(1), separate.points, strict=True)]
    modes, samples = zip(*workers.run("Sampling", work), strict=True)
    at_mode = logit(np.array(modes))
    columns = {
        "map_log_likelihood": likelihood(np.array(modes), np.arange(len(modes))),
        "map_log_prior": _log_prior(at_mode, PRIOR_SHAPE - 1),
    }
    return [
        PosteriorEstimates(
            separate.points,
            separate.log_likelihood,
            separate.starts_agree,
            columns,
            space=likelihood.space,
            modes=np.array(modes),
            samples=np.stack(samples, axis=2),
        )
    ]


def _log_prior(h: NDArray[np.float64], power: float) -> NDArray[np.float64]:
    """The power is shape - 1 for the density of the share, and shape for that of its logit h."""
    return (power * (log_expit(h) + log_expit(-h)) - betaln(PRIOR_SHAPE, PRIOR_SHAPE)).sum(axis=-1)


def _sample(likelihood: Likelihood, ml: NDArray[np.float64], seed: int) -> tuple[NDArray, NDArray]:
    """One person's MAP, and samples (walkers, draws, d). Walkers move on the logit scale, which has no walls."""
    import emcee

    rng, d = stream(seed, "posterior"), len(ml)

    def log_density(h: NDArray, power: float = PRIOR_SHAPE) -> NDArray:
        return likelihood(expit(h), np.zeros(len(h), np.intp)) + _log_prior(h, power)

    # Begin at likely points from all over the prior and from near the best fit, so that rival peaks get walkers.
    near_best = logit(np.clip(ml, 0.02, 0.98))
    candidates = np.concatenate([rng.logistic(size=(4096, d)), near_best + rng.normal(0, 0.2, (WALKERS, d))])
    starts = candidates[np.argsort(-log_density(candidates) - rng.gumbel(size=len(candidates)))[:WALKERS]]
    moves = [(emcee.moves.DEMove(), 0.9), (emcee.moves.DEMove(gamma0=1.0), 0.1)]  # the long moves cross between peaks
    sampler = emcee.EnsembleSampler(WALKERS, d, log_density, moves=moves, vectorize=True)
    state = emcee.State(starts, random_state=np.random.RandomState(rng.integers(2**32)).get_state())
    kept = DRAWS * 3 // 2
    sampler.run_mcmc(state, kept, thin_by=-(-STEPS_PER_PARAMETER * max(d, 3) // kept))
    h = sampler.get_chain()[-DRAWS:]

    flat = h.reshape(1, -1, d)
    likely = best(flat, -log_density(flat[0], PRIOR_SHAPE - 1)[None], 7)[0]
    starts = np.concatenate([likely, near_best[None, None]], axis=1)
    found = minimise(lambda x, _: -log_density(x, PRIOR_SHAPE - 1), starts, 60, 1e-6, (-30, 30), first_step=0.5)
    return expit(best(*found, 1)[0][0, 0]), expit(h.swapaxes(0, 1))
