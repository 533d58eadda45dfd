"""What a metric is: errors measured on one recording at a time, and how they are pooled into a score."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from imputebench.core.arrays import Floats, Mask
from imputebench.core.recording import Recording, Restoration

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def hidden_cells(truth: Recording, corrupted: Recording) -> Mask:
    """[frames, channels]: what the corruption hid. Cells that the truth itself lacks cannot be scored."""
    return truth.observed & ~corrupted.observed


@dataclass(frozen=True, eq=False)
class Case:
    """A test recording at each stage.

    `sample(count)` gives the model's draws, [count, frames, channels]. A model that cannot draw repeats its fill.
    """

    truth: Recording
    corrupted: Recording
    restoration: Restoration
    sample: Callable[[int], Floats] | None = None

    @property
    def hidden(self) -> Mask:
        return hidden_cells(self.truth, self.corrupted)


@dataclass(frozen=True, eq=False)
class Errors:
    """`values` has a number for each cell, gap or recording, in any shape. All count alike in the score.

    The score is their mean or their root mean square. `label` is its name in tables, with the unit. `better` is
    None for a score that has no best, such as a ratio that should be 1. Models are ranked by the `lead` score.
    """

    values: ArrayLike
    label: str = ""
    pooling: Literal["mean", "rms"] = "mean"
    better: Literal["lower", "higher"] | None = "lower"
    lead: bool = False


class Metric:
    """A constructor only stores its options, each under its own name; a dataclass does that.

    A `standalone` metric takes the place of the standard scores, for a truth that has other channels than the
    corrupted recording. One of its scores must be the `lead`.
    """

    standalone: ClassVar[bool] = False

    def measure(self, case: Case) -> Mapping[str, Errors]:
        """The errors in one recording, by the key of their score. Leave out a score that does not apply."""
        raise NotImplementedError(f"{type(self).__name__} needs a method measure(self, case).")

    def measure_subject(self, cases: Sequence[Case]) -> Mapping[str, Errors]:
        """Override this in place of `measure` for a score that needs all of a subject's recordings at once."""
        parts: dict[str, list[Errors]] = {}
        for case in cases:
            for name, errors in self.measure(case).items():
                parts.setdefault(name, []).append(errors if isinstance(errors, Errors) else Errors(errors))
        return {
            name: replace(own[0], values=np.concatenate([np.ravel(one.values) for one in own]))
            for name, own in parts.items()
        }

    def figures(self, cases: Sequence[Case]) -> Mapping[str, Figure]:
        """Pictures of the test recordings for the run folder, by their file's name without `.png`."""
        return {}
