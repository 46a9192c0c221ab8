"""The functions that exported code defines for itself, unless its language has them."""

import math
from typing import NamedTuple

from goodbot.controller.activation import LIMIT, A, B, C, D

HIGHEST_EXPONENT = 41.0
"""`exp` goes no higher, so that the product of any two values in a formula is still a number."""
_SMALLEST, _LOWEST_EXPONENT = 1.1755e-38, -87.336
"""The simulator's `exp` and powers stop at the smallest full 32-bit float, and so never reach 0."""

FROM_MATH = {"square_root": 1, "floor": 1, "sine": 1, "exponential": 1, "raised": 2}
"""What a language's own mathematics must give, and how many arguments each takes. They are called
only where they have a value, and `sine` takes radians."""


class Function(NamedTuple):
    """A function of numbers. Its parts are formulas here, and code once they are printed."""

    parameters: str
    result: str
    steps: tuple[tuple[str, str], ...] = ()
    """Names and formulas, worked out in order before the result."""
    note: str = ""


LIBRARY = {
    "clamp": Function("x low high", "low if x < low else high if x > high else x"),
    "divide": Function("a b", "quotient(a, b) if b else 0"),
    "abs": Function("x", "-x if x < 0 else x"),
    "min": Function("a b", "a if a < b else b"),
    "max": Function("a b", "a if a > b else b"),
    "sqrt": Function("x", "square_root(x) if x > 0 else 0"),
    "sin": Function(
        "degrees",
        f"sine(folded * {math.pi / 180})",
        (
            ("within", "clamp(degrees, -1e9, 1e9)"),
            ("a", "within - 360 * floor(quotient(within, 360) + 0.5)"),
            ("folded", "180 - a if a > 90 else -180 - a if a < -90 else a"),
        ),
    ),
    "cos": Function("degrees", "sin(degrees + 90)"),
    "exp": Function("x", f"exponential(clamp(x, {_LOWEST_EXPONENT}, {HIGHEST_EXPONENT}))"),
    "power": Function(
        "a b",
        f"max(raised(a, b), {_SMALLEST}) if a > 0"
        " else 0 if (a == 0 and b < 0) or (a < 0 and b != floor(b)) else raised(a, b)",
    ),
    "logistic": Function(
        "total",
        f"0.5 + quotient(x * above, 1 + q * ({C} + q * {D}))",
        (
            ("x", f"clamp(total, -{LIMIT}, {LIMIT})"),
            ("q", "x * x"),
            ("above", f"0.25 + q * ({A} + q * {B})"),
        ),
        "Within 1e-4 of 1 / (1 + exp(-x)). The brain was trained with this very formula.",
    ),
    "tanh": Function("x", "2 * logistic(2 * x) - 1"),
    "blend": Function("old aim share", "old + (aim - old) * share"),
}
