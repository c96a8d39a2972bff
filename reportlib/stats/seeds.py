"""Random draws that are the same on every release of NumPy.

NumPy's multinomial draws have changed between releases, even `RandomState`'s. Its binomial draws have not, and nor have
`Generator`'s `integers` and `permutation`. A test holds the values of each.
"""

import numpy as np

from reportlib.stats.arrays import Floats, Ints

SEED = 1  # any fixed number, so that the same rows give the same report


def seeded() -> np.random.Generator:
    """A generator at the start of its stream. It names its algorithm, which `default_rng` may change."""
    return np.random.Generator(np.random.PCG64(SEED))


def multinomial(random: np.random.Generator, trials: Ints, weights: Floats) -> Ints:
    """For each number of `trials`, a row of counts in cells whose chances are in proportion to the `weights`.

    A binomial draw splits the trials between two halves of the cells, and then between the halves of each half.
    """
    binomial = np.random.RandomState(random.bit_generator).binomial

    def deal(weights: Floats) -> Ints:
        if weights.size == 1:
            return trials[:, None]
        firsts, seconds = np.append(weights, [0.0] * (weights.size % 2)).reshape(-1, 2).T
        pairs = firsts + seconds
        to_pairs = deal(pairs)
        to_firsts = binomial(to_pairs, np.divide(firsts, pairs, out=np.zeros(pairs.size), where=pairs > 0))
        to_cells: Ints = np.stack((to_firsts, to_pairs - to_firsts), axis=-1).reshape(trials.size, -1)
        return to_cells[:, : weights.size]

    return deal(weights)
