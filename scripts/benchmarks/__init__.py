"""The rows of the speed benchmark. Each is a function from a size, small or large, to a `Pair`."""

from collections.abc import Callable

# Ours and the baseline. Whatever the function does before it returns them is not timed.
Pair = tuple[Callable[[], object], Callable[[], object]]
