"""Shapes."""
import math

LIMIT = 10
width, (height, *rest) = sizes
type Vector[T] = list[T]


@dataclass
class Shape(Base):
    sides: int = 0  # none yet

    def __init__(self, name):
        local = f"é {name!r} and {sides + 1}"

    async def area(self):
        def helper():
            pass


def größe(x):
    return x


if DEBUG:
    log = lambda message: None
