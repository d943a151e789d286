"""The sampler against a posterior that can be worked out exactly."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from baserate.search.hierarchy.moves import Prior
from baserate.search.hierarchy.sample import begin
from baserate.search.hierarchy.sampler import one_round

Y, NOISE = np.array([-0.9, -0.2, 0.1, 0.4, 0.6, 1.9]), 0.7


def exact():
    """The posterior mean of the population's mean and spread, with the units integrated out."""
    spreads = np.linspace(0.0025, 5, 1000)
    weights = norm.pdf(spreads) * [multivariate_normal(cov=1 + np.eye(6) * (s**2 + NOISE**2)).pdf(Y) for s in spreads]
    means = Y.sum() / (spreads**2 + NOISE**2 + 6)
    return np.average(means, weights=weights), np.average(spreads, weights=weights)


def smooth(u, units):
    return -0.5 * ((u[..., 0] - Y[units, None]) / NOISE) ** 2


def chaotic(u, units):
    """For two units, fine spikes take 1/200 of the room and nearly all of the mass. On average, nothing changes."""
    return smooth(u, units) + 15 * ((1e5 * u.sum(axis=2)) % 1 < 0.005) * (units[:, None] % 5 == 0)


def prior_of(d):
    return Prior(np.tile(np.eye(d), (6, 1, 1)), np.ones(d), np.ones(d), np.arange(d))


def sampled(prior, likelihood, sweeps, each=map):
    sample = begin(prior, np.random.default_rng(0))
    while sample.sweeps < sweeps:
        sample = one_round(sample, prior, likelihood, each)
    return sample


# With five values, each chain gets several candidates at a time.
@pytest.mark.parametrize(("d", "likelihood", "sweeps"), [(2, smooth, 400), (5, smooth, 1400), (2, chaotic, 600)])
def test_a_normal_likelihood_gives_the_exact_posterior_and_a_flat_one_the_prior(d, likelihood, sweeps):
    sample = sampled(prior_of(d), likelihood, sweeps)
    assert bool(sample.finds) == (likelihood is chaotic)
    draws = np.concatenate(sample.population.draws)
    assert draws[:, [0, d]].mean(axis=0) == pytest.approx(exact(), abs=0.025)
    assert draws[:, 1:d].std() == pytest.approx(1, abs=0.05)
    assert draws[:, d + 1 :].mean() == pytest.approx((2 / np.pi) ** 0.5, abs=0.04)


def test_a_narrow_peak_gets_its_exact_share_under_a_fixed_prior():
    """A peak with an SD of .05 in three values holds half of each posterior, beside the chaotic or smooth rest."""
    peak, prior = np.array([1.5, -1.0, 0.5]), replace(prior_of(3), fixed=lambda u: -(u**2) / 2)

    def likelihood(u, units):
        spikes = np.where(units % 5 == 0, np.log1p(0.005 * np.expm1(15)), 0)
        mass = norm.logpdf(Y[units], 0, np.hypot(1, NOISE)) + np.log(NOISE * (2 * np.pi) ** 0.5) + spikes
        narrow = norm.logpdf(u, peak, 0.05).sum(axis=2) - norm.logpdf(peak).sum() + mass[:, None]
        return np.logaddexp(chaotic(u, units), narrow)

    u = np.concatenate([one.u for one in sampled(prior, likelihood, 700).units.draws], axis=1)
    assert (np.abs(u - peak).max(axis=2) < 0.17).mean(axis=1) == pytest.approx([0.5] * 6, abs=0.05)


def test_threads_change_no_draw():
    with ThreadPoolExecutor(3) as threads:
        alone, shared = (sampled(prior_of(2), chaotic, 200, each) for each in (map, threads.map))
    assert alone.finds
    assert np.array_equal(alone.chains.u, shared.chains.u)
