from collections import Counter

import numpy as np
from scipy.stats import chisquare

from baserate.studies.shuffling import shuffle_blocks


def test_one_learner_gets_every_pair_of_block_orders_equally_often():
    rng = np.random.default_rng(0)
    orders = Counter(tuple(shuffle_blocks(np.array([0, 0, 1, 2]), 2, 5, rng)[1]) for _ in range(3000))
    assert len(orders) == 12 * 12
    assert chisquare(list(orders.values())).pvalue > 0.001


def test_learners_are_spread_evenly_over_the_first_trials():
    orders = shuffle_blocks(np.arange(8), 1, 560, np.random.default_rng(0))
    beginnings = Counter(map(tuple, orders[:, :2]))
    assert len(beginnings) == 56
    assert max(abs(count - 10) for count in beginnings.values()) <= 2


def test_a_long_block_keeps_its_trials_and_is_shuffled_to_its_end():
    orders = shuffle_blocks(np.arange(40), 1, 50, np.random.default_rng(0))
    assert (np.sort(orders) == np.arange(40)).all()
    assert len(set(orders[:, -1])) > 20
