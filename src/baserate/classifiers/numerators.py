"""The numerators of Bayes' theorem for many rows at once.

The log of a product of factors is a sum with one term for each cue, so a block of rows takes one matrix product.
"""

import numpy as np

from baserate.classifiers.blocks import Table


class CueSum:
    """For each class: a constant, plus a term for each present cue and a term for each absent one."""

    def __init__(self, constant: np.ndarray, present: np.ndarray, absent: np.ndarray) -> None:
        # Start from "every cue is absent" and correct for the others, so that a sparse table's zeros cost nothing.
        self.all_absent = (constant + absent.sum(axis=1))[:, None]
        self.if_present = np.ascontiguousarray((present - absent).T)
        self.if_absent = np.ascontiguousarray(absent.T)

    def __call__(self, present: Table, unknown: Table | None) -> np.ndarray:
        """The sums, with classes down and rows across, which is the quick way round for NumPy to normalise."""
        sums = np.add((present @ self.if_present).T, self.all_absent, order="C")
        if unknown is not None:
            sums -= (unknown @ self.if_absent).T
        return sums


class LogNumerators:
    """From the prior (by class) and the factors of present and absent cues (class by cue), which it overwrites."""

    def __init__(self, prior: np.ndarray, present: np.ndarray, absent: np.ndarray) -> None:
        factors = (prior, present, absent)
        # A factor of 0 has no log. Such factors are counted apart, and one of them rules its class out.
        self.zeros = None
        if not (prior.all() and present.all() and absent.all()):
            self.zeros = CueSum(*((factor == 0).astype(float) for factor in factors))
            for factor in factors:
                factor[factor == 0] = 1
        log_prior, log_present, log_absent = (np.log(factor, out=factor) for factor in factors)
        # Only ratios between classes matter. Dividing by the first class's numerator saves working it out.
        for logs in (log_prior, log_present, log_absent):
            logs[1:] -= logs[0]
        self.log_ratios = CueSum(log_prior[1:], log_present[1:], log_absent[1:])

    def __call__(self, present: Table, unknown: Table | None) -> np.ndarray:
        ratios = self.log_ratios(present, unknown)
        logs = np.concatenate([np.zeros((1, ratios.shape[1])), ratios])
        if self.zeros is not None:
            logs[self.zeros(present, unknown) > 0] = -np.inf
        return logs
