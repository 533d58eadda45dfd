"""One sensor's acceleration, velocity increments and free acceleration, filled as one force."""

from dataclasses import dataclass

import numpy as np

from imputebench.core.arrays import Floats, Indices, lacking
from imputebench.core.inertial import ACCELERATION, FREE, VELOCITY_STEP, Quantities
from imputebench.formats.xsens.summed_rows import UP
from imputebench.motion import rotations
from imputebench.motion.strapdown import Spans, swept
from imputebench.repair.physics.links import CONVENTIONS, FREE_FORMS, STEP_FORMS, ForceLink, Motion, intact_rows
from imputebench.repair.physics.sharing import shares
from imputebench.repair.physics.turning import Levels


@dataclass(frozen=True, eq=False)
class Force:
    """The `base` signal, which holds `quantity`, is filled by a model. Those in `links` follow from it.

    Free acceleration follows by way of the `orientation` signal.
    """

    base: int
    quantity: str
    links: dict[int, ForceLink]
    orientation: int | None

    @classmethod
    def learn(cls, sensor: Quantities, levels: Levels, turns: Floats) -> "Force | None":
        """`turns` are the sensor's in each frame, or zeros if they are unknown."""
        quantity = next((one for one in (ACCELERATION, VELOCITY_STEP, FREE) if one in sensor.holds), None)
        if quantity is None:
            return None
        force = cls(sensor.holds[quantity], quantity, {}, next(iter(sensor.orientations), None))
        options = {VELOCITY_STEP: (STEP_FORMS, CONVENTIONS[:1])}
        if force.orientation is not None:
            options[FREE] = FREE_FORMS, CONVENTIONS
        for other, (forms, conventions) in options.items():
            if other in sensor.holds and other != quantity and quantity != FREE:
                number = sensor.holds[other]
                rows = intact_rows(levels[force.base], levels[number], turns, force._attitude(levels))
                motion = force._motion(levels, turns, rows)
                if len(rows) and (link := ForceLink.learn(motion, levels[number][rows], forms, conventions)):
                    force.links[number] = link
        return force

    def _attitude(self, levels: Levels) -> Floats:
        if self.orientation is None:
            return np.broadcast_to(rotations.IDENTITY, (len(levels[self.base]), 4))
        return levels[self.orientation]

    def _motion(self, levels: Levels, turns: Floats, frames: Indices) -> Motion:
        before, after = (rotations.normalise(self._attitude(levels)[at]) for at in ((frames - 1).clip(min=0), frames))
        return Motion(levels[self.base][frames], turns[frames], before, after)

    def summed_force(self, gaps: Spans, rows: Floats, turned: Floats) -> Floats:
        """[gaps, 3] as `total` gives it, from the base in the `rows` that sum the gaps, and each gap's whole turn."""
        periods = gaps.lengths[:, None]
        if self.quantity == FREE:
            return rows - (periods - 1) * UP
        return swept(turned, rows) * periods if self.quantity == ACCELERATION else rows

    def total(self, force: Floats, turns: Floats, gaps: Spans) -> Floats:
        """[gaps, 3]: the sum over each gap, in the sensor's axes from before it; free acceleration in the world's."""
        return gaps.sum(rotations.rotate(self._axes(turns, gaps), force[gaps.frames]))

    def meet(self, force: Floats, turns: Floats, gaps: Spans, totals: Floats) -> None:
        """Change the force in the gaps, so that each has its `total`."""
        axes = self._axes(turns, gaps)
        missed = totals - gaps.sum(rotations.rotate(axes, force[gaps.frames]))
        change = shares(gaps, np.ones(len(gaps.frames), bool)) * missed[gaps.owners]
        force[gaps.frames] += rotations.rotate(rotations.invert(axes), change)

    def _axes(self, turns: Floats, gaps: Spans) -> Floats:
        """For each frame of the gaps, the quaternion from the axes of its value to those of the gap's total."""
        own = turns[gaps.frames] * (self.quantity != FREE)
        before = gaps.before(gaps.integrate(own))
        halfway = rotations.multiply(before, rotations.rotvec_to_quaternion(own / 2))
        return halfway if self.quantity == ACCELERATION else before

    def derive(self, filled: Levels, turns: Floats, levels: Levels) -> dict[int, Floats]:
        """The linked quantities, from the complete force and orientation in `filled`."""
        derived = {}
        for number, link in self.links.items():
            frames = near_gaps(levels[number])
            derived[number] = levels[number].copy()
            derived[number][frames] = link.fill(self._motion(filled, turns, frames), levels[number][frames])
        return derived


def near_gaps(levels: Floats) -> Indices:
    """The frames that lack something, and those next to them; and the first, so that there is one."""
    lost = lacking(levels)
    return np.flatnonzero(np.convolve(lost, np.ones(3), "full")[1:-1] + (np.arange(len(lost)) == 0))
