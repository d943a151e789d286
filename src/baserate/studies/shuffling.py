"""Trial orders that are random for each learner and balanced across learners.

Attention models end up in quite different states depending on which trials came first. With
independent shuffles, a group's mean is therefore noisy. Here every learner's order is still exactly a
uniform shuffle, but learners whose block has begun in the same way are spread evenly over what can
come next, much as an experimenter counterbalances. The mean is unbiased and far steadier.
"""

import numpy as np
from numpy.typing import NDArray

GOLDEN = (5**0.5 - 1) / 2  # any run of its multiples is spread evenly between 0 and 1
BALANCED_POSITIONS = 8  # by then hardly any two learners have had the same trials


def shuffle_blocks(block: NDArray[np.intp], blocks: int, learners: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """(learners, blocks × trials in a block), where `block` lists a block's trial types in sorted order."""
    orders = np.tile(block, (blocks, learners, 1))
    each_block, each_learner = np.arange(blocks)[:, None], np.arange(learners)
    balanced = min(BALANCED_POSITIONS, len(block) - 1)
    for position in range(balanced):
        left = orders[:, :, position:]
        share = (each_learner * GOLDEN + rng.random((blocks, 1))) % 1
        pick = (share * left.shape[2]).astype(np.intp)[..., None]
        rest = np.arange(left.shape[2] - 1)
        left[:] = np.take_along_axis(left, np.concatenate([pick, rest + (rest >= pick)], axis=2), axis=2)
        # Keep learners with the same beginning next to each other.
        orders = orders[each_block, np.argsort(left[:, :, 0], axis=1, kind="stable")]
    orders[:, :, balanced:] = rng.permuted(orders[:, :, balanced:], axis=2)
    # Dealing the orders out afresh makes each learner's blocks independent of one another.
    orders = orders[each_block, rng.permuted(np.tile(each_learner, (blocks, 1)), axis=1)]
    return orders.swapaxes(0, 1).reshape(learners, -1)


def even_chances(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.float64]:
    """Uniform numbers (learners, trials): independent over one learner's trials, and evenly spread over learners."""
    return (rng.permuted(np.indices(shape)[0], axis=0) + rng.random(shape)) / shape[0]


def draw(weights: NDArray[np.float64], uniform: NDArray[np.float64]) -> NDArray[np.intp]:
    edges = np.cumsum(weights)
    return np.searchsorted(edges[:-1] / edges[-1], uniform, side="right")
