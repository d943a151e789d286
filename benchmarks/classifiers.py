"""Both classifiers against scikit-learn's BernoulliNB, for time and peak memory. Exits with 1 if a target is missed."""

import sys
import tracemalloc
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.naive_bayes import BernoulliNB
from timing import best_seconds

from baserate import CueValidityBayes, NaiveBayes


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def tables():
    """Name, table, number of classes, and how many runs to take the best of."""
    rng = np.random.default_rng(0)
    yield "dense 100,000 x 200", (rng.random((100_000, 200)) < 0.2).astype(float), 5, 3
    words = sparse.random_array((200_000, 10_000), density=0.003, format="csr", rng=rng)
    for n_classes in (2, 5, 20):
        yield "sparse 200,000 x 10,000", words, n_classes, 5
    yield "tiny 120 x 6", (rng.random((120, 6)) < 0.3).astype(float), 4, 200


def jobs(classifier, table, labels, with_one_row):
    """Each job with the speed-up that it must reach."""
    classifier.fit(table, labels)
    yield "fit", partial(classifier.fit, table, labels), 2
    yield "predict_proba", partial(classifier.predict_proba, table), 2
    if with_one_row:
        yield "one row", partial(classifier.predict_proba, table[:1]), 5


def main():
    missed = False
    for name, table, n_classes, repeats in tables():
        print(f"{name}, {n_classes} classes")
        labels = np.random.default_rng(1).integers(n_classes, size=table.shape[0])
        classifiers = (BernoulliNB(), NaiveBayes(), CueValidityBayes())
        runs = [jobs(classifier, table, labels, not sparse.issparse(table)) for classifier in classifiers]
        for (job, theirs, target), *others in zip(*runs, strict=True):
            count = 200 if job == "one row" else repeats
            their_seconds, their_peak = best_seconds(theirs, count), peak_megabytes(theirs)
            for classifier, (_, ours, _) in zip(classifiers[1:], others, strict=True):
                seconds, peak = best_seconds(ours, count), peak_megabytes(ours)
                met = their_seconds / seconds >= target and peak <= their_peak
                missed |= not met
                print(
                    f"  {job:14}{type(classifier).__name__:17}{seconds * 1e3:9.3f} ms {their_seconds / seconds:5.1f}x"
                    f" (target {target}x) {peak:8.3f} MB against {their_peak:8.3f}{'' if met else '  MISSED'}"
                )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
