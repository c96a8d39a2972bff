"""Numbers as the report prints them."""

import re

# A digit in a word (F1, top-5, SHA-256), a citation ([3]) or a version (0.1.0) is no number.
NOT_A_MONTH = r"(?!\d{4}-\d\d)(?<!\d{4}-)"
NUMBER = (
    NOT_A_MONTH
    + r"(?<![\w.\[])(?<!SHA-)(?<![Tt]op-)(?:[<>] ?|[+−-])?\d+(?:,\d{3})*(?:\.\d+)?(?:e[+−-]\d+)?%?(?!\w|\.\d)"
)


class Printed:
    """A printed number, which equals every value that rounds to it: `Printed("12%") == 0.1234`."""

    def __init__(self, text):
        self.text = text
        digits = text.strip("<> %").replace("−", "-").replace(",", "")
        mantissa, _, exponent = digits.partition("e")
        scale = 0.01 if text.endswith("%") else 1
        self.value = float(digits) * scale
        self.last_place = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2])) * scale

    def __eq__(self, value):
        if self.text.startswith("<"):
            return value < self.value
        if self.text.startswith(">"):
            return value > self.value
        # Rounding may not be so coarse that "0" would pass for 0.4.
        allowed = min(self.last_place / 2, max(0.05 * abs(value), 0.0005))
        return abs(self.value - value) <= allowed + 1e-6

    def __repr__(self):
        return self.text


def numbers_in(text):
    """Every number in a text. The tuple equals an estimate if the text gives its value and then its bounds."""
    return tuple(Printed(found) for found in re.findall(NUMBER, text))
