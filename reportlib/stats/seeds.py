"""Random draws that are the same on every release of NumPy.

`Generator`'s binomial and multinomial draws have changed between releases, so those come from `frozen`. Its `integers`
and `permutation` have not, and `integers` is several times as fast as the frozen kind. A test holds their values.
"""

import numpy as np

SEED = 1  # any fixed number, so that the same rows give the same report


def seeded() -> np.random.Generator:
    """A generator at the start of its stream. It names its algorithm, which `default_rng` may change."""
    return np.random.Generator(np.random.PCG64(SEED))


def frozen(random: np.random.Generator) -> np.random.RandomState:
    """The same stream, read by the algorithms that NumPy has promised never to change (NEP 19)."""
    return np.random.RandomState(random.bit_generator)
