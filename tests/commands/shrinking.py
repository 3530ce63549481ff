"""Program text as a tree, so that an expression that shows a fault can be shrunk."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

HOLE = "\0"


@dataclass(frozen=True)
class Expression:
    text: str  # With a hole for each part.
    parts: tuple["Expression", ...]
    leaf: str  # Something simple of the same type, in the same scope.

    def __str__(self) -> str:
        pieces = self.text.split(HOLE)
        return "".join(
            f"{piece}{part}" for piece, part in zip(pieces, (*self.parts, ""), strict=True)
        )

    def simpler(self) -> Iterator["Expression"]:
        """Each way to put a leaf for one subtree, the largest first."""
        if self.parts:
            yield Expression(self.leaf, (), self.leaf)
        for position, part in enumerate(self.parts):
            for other in part.simpler():
                yield replace(
                    self, parts=(*self.parts[:position], other, *self.parts[position + 1 :])
                )


def shrink(expression: Expression, is_faulty: Callable[[Expression], bool]) -> Expression:
    while simpler := next(filter(is_faulty, expression.simpler()), None):
        expression = simpler
    return expression
