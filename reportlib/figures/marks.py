"""The colour and the marker that stand for a model, in every figure and table."""

from math import cos, radians, sin
from typing import NamedTuple

Outline = tuple[tuple[float, float], ...]  # corners within 1 of the centre, with y upwards

# Okabe and Ito's colours, less the yellow, which is too pale for lines. Then five that lie far from those.
COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#b8569a", "#c98a00", "#3fa2d9", "#4d4d4d",
    "#7030c0", "#7fa000", "#c4102e", "#7f4f24", "#14286e",
)  # fmt: skip


class Mark(NamedTuple):
    """A filled shape."""

    colour: str
    outline: Outline

    @property
    def css_polygon(self) -> str:
        """The outline as a value of `clip-path`, for a square."""
        corners = (f"{50 + 50 * x:.0f}% {50 - 50 * y:.0f}%" for x, y in self.outline)
        return f"polygon({','.join(corners)})"


def _polygon(radii: tuple[float, ...], first_angle: float = 90) -> Outline:
    """Corners at equal angles, at these distances from the centre."""
    angles = [radians(first_angle + 360 * corner / len(radii)) for corner in range(len(radii))]
    return tuple((radius * cos(angle), radius * sin(angle)) for radius, angle in zip(radii, angles, strict=True))


def _cross(first_angle: float) -> Outline:
    """Four arms, each with two outer corners, and an inner corner before the next."""
    arm = ((-20, 1.0), (20, 1.0), (45, 0.48))  # degrees from the arm's middle, and distances
    corners = [(radians(first_angle + turn + angle), radius) for turn in (0, 90, 180, 270) for angle, radius in arm]
    return tuple((radius * cos(angle), radius * sin(angle)) for angle, radius in corners)


# One more than there are colours, so that no pair of the two recurs among 156 models.
OUTLINES = (
    _polygon((0.78,) * 20),  # circle
    _polygon((0.95,) * 4, 45),  # square
    _polygon((0.95,) * 4),  # diamond
    _polygon((1,) * 3),  # triangle, up
    _polygon((1,) * 3, 270),  # triangle, down
    _cross(0),  # plus
    _cross(45),  # saltire
    _polygon((1,) * 3, 180),  # triangle, left
    _polygon((1,) * 3, 0),  # triangle, right
    _polygon((1, 0.5) * 5),  # star
    _polygon((1, 1, 0.2) * 2, 60),  # hourglass
    _polygon((0.88,) * 5),  # pentagon
    _polygon((1, 1, 0.2) * 2, -30),  # bow tie
)


def mark_of(model: int) -> Mark:
    """The mark of the model with this number. The first twelve differ in both colour and shape."""
    return Mark(COLOURS[model % len(COLOURS)], OUTLINES[model % len(OUTLINES)])
