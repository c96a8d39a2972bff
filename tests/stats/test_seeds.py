"""Seeded draws must not move with NumPy. The digests are of NumPy's own draws, the same on 2.0 to 2.6."""

import hashlib

import numpy as np
import pytest

from reportlib.stats.seeds import frozen, seeded

CHANCES = [0.01, 0.29, 0.3, 0.4]


@pytest.mark.parametrize(
    ("draw", "digest"),
    [
        (lambda random: frozen(random).multinomial(50, CHANCES, 200_000), "f25a81"),
        (lambda random: frozen(random).multinomial(5000, CHANCES, 200_000), "b6ddd3"),
        (lambda random: random.integers(1000, size=(99, 1000)), "1dc328"),
        (lambda random: random.integers(1 << 64, size=99, dtype=np.uint64) >> np.uint64(1), "56baca"),
        (lambda random: random.permutation(99_999), "f62b64"),
    ],
)
def test_each_kind_of_draw_is_what_it_has_always_been(draw, digest):
    assert hashlib.md5(draw(seeded()).astype("<i8").tobytes()).hexdigest().startswith(digest)
