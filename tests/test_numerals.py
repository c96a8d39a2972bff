import random
import re

import pyarrow.compute as pc
import pytest

from reportlib import numerals

NUMBERS = {"0.25": 0.25, ".5": 0.5, "5.": 5, "−2": -2, "1E-3": 0.001, "0,125": 0.125, "7 %": 0.07, "1_000": 1000}


@pytest.mark.parametrize(("text", "number"), NUMBERS.items())
def test_numbers(text, number):
    assert numerals.parse_number(text) == number


@pytest.mark.parametrize("text", ["", ".", "1,234", "1,2,3", "1.2,3", "nan", "inf", "1e999", "1e2%", "0x10", "1 2"])
def test_no_numbers(text):
    assert numerals.parse_number(text) is None


@pytest.mark.parametrize("pattern", [numerals.PLAIN, numerals.DECIMAL_COMMA, numerals.TYPED])
def test_python_and_arrow_read_a_pattern_alike(pattern):
    dice = random.Random(0)
    texts = ["".join(dice.choices("001159.,e-%_ ", k=dice.randint(1, 6))) for _ in range(2000)]
    matches = [re.fullmatch(pattern, text) is not None for text in texts]
    assert pc.match_substring_regex(texts, f"^{pattern}$").to_pylist() == matches
    assert all(numerals.parse_number(text) is not None for text in texts if re.fullmatch(r"\d+\.\d+", text))
