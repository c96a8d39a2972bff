"""Light cuts, against trying every split."""

from itertools import combinations

import numpy as np
import pytest

from reportlib.stats.min_cut import light_cut

NODES = 7


def weight_across(edges, side):
    return sum(weight for node, other, weight in edges if (node in side) != (other in side))


@pytest.mark.parametrize("seed", range(5))
def test_a_light_cut_is_found_exactly_if_there_is_one(seed):
    random = np.random.default_rng(seed)
    sides = [set(side) for size in range(1, NODES) for side in combinations(range(NODES), size)]
    for _ in range(60):
        edges = random.integers([0, 0, 1], [NODES, NODES, 8], (random.integers(1, 20), 3)).tolist()
        lightest = min(filter(None, (weight_across(edges, side) for side in sides)), default=None)
        if lightest:
            side, other_side = light_cut(*np.transpose(edges), lightest + 1)
            assert weight_across(edges, side) == weight_across(edges, other_side) == lightest
        assert light_cut(*np.transpose(edges), lightest or 1) is None
