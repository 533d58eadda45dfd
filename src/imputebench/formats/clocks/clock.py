"""A counter or a time as a file records it, followed through its wraps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from imputebench.core.arrays import Floats
from imputebench.core.errors import InputError

DAY = 86_400  # seconds
ROWS = "rows"  # as the user's choice of clock: the rows are consecutive
# Besides the powers of two, clocks wrap at these times a power of ten: a second, a minute, an hour and a day.
_ROUND_MODULI = (1, 6, 36, 864)


@dataclass(frozen=True)
class Timing:
    """What the user says: the `rate` in Hz, and the `clock` that counts, which is a column's name or `ROWS`."""

    rate: float | None = None
    clock: str | None = None

    def __post_init__(self) -> None:
        if self.rate is not None and not 0 < self.rate < 1e7:
            raise InputError(f"A rate of {self.rate:g} Hz cannot be. Give the frames a second, such as --rate 100.")


@dataclass(frozen=True, eq=False)
class Clock:
    """`readings` [rows] count frames, or tell the time in ticks of `seconds` (None if the unit is unknown).

    `columns` are the table's columns that hold it. With two, a reading is (first - `origin`) x `base` + second, as
    for seconds and nanoseconds. `known_modulus` is where the format says that it wraps. A counter that `counts_rows`
    numbers the rows that arrived, so it cannot show that none was lost.
    """

    name: str
    readings: Floats
    counts: bool = False
    seconds: float | None = None
    known_modulus: float | None = None
    counts_rows: bool = False
    columns: tuple[int, ...] = ()
    base: float = 1
    origin: float = 0

    @cached_property
    def modulus(self) -> float | None:
        """Where it wraps, if the format or its own readings show that. Otherwise a fall is a reset."""
        seen = self.readings[~np.isnan(self.readings)]
        steps = np.diff(seen)
        if self.known_modulus or not len(steps):
            return self.known_modulus
        falls, usual = steps[steps < -np.ptp(seen) / 2], np.median(steps[steps > 0]) if (steps > 0).any() else 1
        if not len(falls):
            return None
        if self.counts and np.sum(falls == -np.ptp(seen)) >= max(2, len(falls) / 2):
            return float(np.ptp(seen) + 1)
        extent = seen.max() - seen.min(initial=0)
        moduli = [] if self.seconds == 1 else [2 ** (np.floor(np.log2(extent)) + 1)]
        for leading in _ROUND_MODULI:
            modulus = leading * 10 ** (np.floor(np.log10(extent / leading)) + 1)
            if leading == 1 or not self.seconds or round(modulus * self.seconds) in (60, 3600, DAY):
                moduli.append(modulus)
        # A reset could come at any reading, so one that comes just short of a round number is a wrap.
        fitting = [m for m in moduli if m >= 8 * usual and falls.min() + m <= max(2.5 * usual, m / 1000)]
        return float(min(fitting)) if fitting else None

    @cached_property
    def ticks(self) -> Floats:
        """The readings, running on through each wrap."""
        ticks, stamped = self.readings.copy(), ~np.isnan(self.readings)
        if self.modulus and stamped.any():
            seen = ticks[stamped]
            steps = np.diff(seen, prepend=seen[0])
            usual = np.median(steps[steps > 0]) if (steps > 0).any() else 0
            restarts = (seen <= usual) & (steps + self.modulus > 8 * usual)
            wraps = (steps < -self.modulus / 2) & ~restarts
            # A row from before the wrap that arrives just after it.
            stragglers = (steps > self.modulus - min(self.modulus / 8, 64 * usual)) & (np.cumsum(wraps) > 0)
            ticks[stamped] += self.modulus * np.cumsum(wraps.astype(int) - stragglers)
        return ticks

    @cached_property
    def advancing(self) -> float:
        """The share of rows at which it moves on."""
        steps = np.diff(self.ticks[~np.isnan(self.ticks)])
        return float(np.sum(steps > 0) / max(len(self.ticks) - 1, 1))

    def cells(self, reading: float) -> dict[int, float]:
        """A reading as the numbers in its columns."""
        if len(self.columns) == 1:
            return {self.columns[0]: reading}
        major, minor = divmod(round(reading), self.base)
        return dict(zip(self.columns, (major + self.origin, minor), strict=True))
