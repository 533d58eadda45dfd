"""Flips, jumps, held and zeroed limbs, and cuts: the faults of a take that show as leaps or as frozen channels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from imputebench.core.arrays import Floats, Mask, run_lengths, spans
from imputebench.core.recording import Recording, Restoration
from imputebench.motion import rotations
from imputebench.motion.poses import complete, rate_of, rotating_joints, skeleton_of, varying
from imputebench.motion.windows import frames_in, middle_two, moving_max, moving_mean

METRES_A_DEGREE = 0.0075  # a turn moves a limb's end about as far as this shift does
LEAST_JUMP = 30.0  # degrees beyond the step that was to be expected, at 30 Hz
LONE_JUMP = 0.6  # of the least jump, on top of it
FLIP_SECONDS, FLIP_FRAMES = 1.0, 20  # a flip lasts up to the longer of the two
TANGLE = 0.3  # seconds within which several jumps are one fault
EASING = 0.15  # seconds on either side of a lone jump
SHORTEST_HOLD, SHORTEST_PAUSE = 0.08, 0.25  # seconds: with a jump at an end, and without
BRISK = 20.0  # degrees a second next to a hold; a joint that drifts into one has merely come to rest
KEYED_SHARE = 0.6  # of the frames
CUT_SHARE = 0.3  # of the moving joints

Kind = Literal["flip", "jump", "hold", "zeroed", "cut", "missing", "spike", "jitter", "pop"]


@dataclass(frozen=True)
class Fault:
    """Frames `start` up to `stop` of a joint's rotation or, with `in_position`, of its position channels.

    A fault is `certain` if no body could have moved so. The others may be what an animator meant.
    """

    kind: Kind
    joint: int
    start: int
    stop: int
    in_position: bool = False
    certain: bool = True

    @property
    def frames(self) -> slice:
        return slice(self.start, self.stop)

    def later(self, frames: int) -> "Fault":
        return replace(self, start=self.start + frames, stop=self.stop + frames)


@dataclass(frozen=True, eq=False)
class CleanedTake(Restoration):
    """A restoration that names the faults which it `mended`, and those which it found and `left`."""

    mended: Sequence[Fault] = ()
    left: Sequence[Fault] = ()


@dataclass(frozen=True, eq=False)
class JointTrack:
    """One joint's quaternions [frames, 4], or its translations [frames, 3] in degrees' worth."""

    joint: int
    path: Floats

    @property
    def in_position(self) -> bool:
        return self.path.shape[1] == 3

    def steps(self) -> Floats:
        path = self.path
        return np.diff(path, axis=0) if self.in_position else rotations.turn(path[:-1], path[1:])

    def undone(self, start: int, stop: int) -> tuple[Floats, float]:
        """The frames of a flip without the offset that its two jumps show, and the degrees by which those disagree.

        The offset of a rotation may be constant in the joint's own frame or in its parent's.
        """
        inside, progress = self.path[start:stop], np.linspace(0, 1, stop - start)[:, None]
        if stop - start == 1:
            progress += 0.5
        entering = self._continued(start - 1, -1)
        leaving = self._continued(stop, 1)
        if self.in_position:
            first, last = entering - inside[0], leaving - inside[-1]
            return inside + first + progress * (last - first), float(rotations.length(last - first))
        results = []
        for combine in (rotations.multiply, lambda pose, offset: rotations.multiply(offset, pose)):
            first, last = combine(rotations.invert(inside[[0, -1]]), np.stack([entering, leaving]))
            disagreement = rotations.turn(first, last)
            offsets = rotations.multiply(first, rotations.rotvec_to_quaternion(progress * disagreement))
            results.append((combine(inside, offsets), float(rotations.length(disagreement))))
        return min(results, key=lambda result: result[1])

    def _continued(self, frame: int, away: int) -> Floats:
        """The pose one frame into the flip from the sound `frame`, at the speed of the step on its other side."""
        pose, beyond = self.path[frame], self.path[np.clip(frame + away, 0, len(self.path) - 1)]
        if self.in_position:
            return 2 * pose - beyond
        return rotations.multiply(pose, rotations.multiply(rotations.invert(beyond), pose))


def moving_tracks(take: Recording, values: Floats) -> list[JointTrack]:
    """The rotations and translations that change in the complete `values`."""
    skeleton, joints = skeleton_of(take), rotating_joints(take)
    joints = joints.only(joints.moving(values))
    quaternions, translations = joints.quaternions(values.astype(np.float32)), skeleton.translations(values)
    shifting = np.flatnonzero(varying(translations).any(axis=1)).tolist()
    return [
        *(JointTrack(joint, quaternions[:, place]) for place, joint in enumerate(joints.indices)),
        *(JointTrack(joint, translations[:, joint] * skeleton.unit / METRES_A_DEGREE) for joint in shifting),
    ]


def find_faults(take: Recording) -> list[Fault]:
    """In order of their first frames. A cut is a fault of the root, at the first frame of the new shot."""
    tracks, rate = moving_tracks(take, complete(take)), rate_of(take)
    if len(take) < 5 or not tracks:
        return []
    steps = np.stack([track.steps() for track in tracks], axis=1)
    least = LEAST_JUMP * min(30 / rate, 2) ** 0.5
    surprises, thresholds = _surprises(steps, least, rate)
    is_keyed = np.array([keyed(track.path, rate) for track in tracks])
    is_stepped = is_keyed.mean() > 0.5
    holds = [
        (replace(hold, certain=not is_stepped), leap)
        for place in np.flatnonzero(~is_keyed | is_stepped)
        for hold, leap in _holds(tracks[place], steps[:, place], least, rate)
    ]
    faults = _judged(holds, least, rate)
    held = fault_mask(faults, len(take), len(skeleton_of(take).names))
    for place, track in enumerate(tracks):
        own = held[:, track.joint, int(track.in_position)]
        for fault in _flips(track, surprises[:, place] * ~(own[1:] | own[:-1]), thresholds[:, place], least, rate):
            is_flicker = fault.kind == "flip" and fault.stop - fault.start <= FLIP_FRAMES and not is_stepped
            faults.append(replace(fault, certain=is_flicker or not is_keyed[place]))
    faults = _with_cuts(faults, len(tracks), take)
    return sorted(faults, key=lambda fault: (fault.start, fault.joint))


def fault_mask(faults: Sequence[Fault], frames: int, joints: int) -> Mask:
    """[frames, joints, 2]: where the rotation, and where the position, is in one of the faults."""
    mask = np.zeros((frames, joints, 2), bool)
    for fault in faults:
        mask[fault.frames, fault.joint, int(fault.in_position)] = True
    return mask


def faults_in(kind: Kind, mask: Mask) -> list[Fault]:
    """A fault for each run in `mask` [frames, joints, 2 or 1]."""
    return [
        Fault(kind, joint, start, stop, bool(part))
        for joint, part in np.argwhere(mask.any(axis=0)).tolist()
        for start, stop in spans(mask[:, joint, part]).tolist()
    ]


def keyed(path: Floats, rate: float) -> bool:
    """Whether [frames, n] are frozen most of the time. They were then posed key by key, and their jumps are meant."""
    return bool(_frozen(path, rate).mean() > KEYED_SHARE)


def _frozen(path: Floats, rate: float) -> Mask:
    """[steps] those in a hold."""
    unchanged = rotations.length(np.diff(path, axis=0)) < 1e-7
    return run_lengths(unchanged) >= max(frames_in(SHORTEST_HOLD, rate), 2)


def _surprises(steps: Floats, least: float, rate: float) -> tuple[Floats, Floats]:
    """[steps, tracks] how far each step is from those around it, and how far it would have to be for a jump.

    One of the four neighbours may be the jump back, so the largest of them counts for nothing.
    """
    padded = np.pad(steps.astype(np.float32), ((2, 2), (0, 0), (0, 0)), mode="reflect")
    a, b, own, c, d = (padded[shift : shift + len(steps)] for shift in range(5))
    expected = sum(middle_two(a, b, c, d)) / 2
    unrest = np.maximum(*middle_two(*(rotations.length(step - expected) for step in (a, b, c, d))))
    # Two jumps of half a turn may point the same way, and then make a small step between them look surprising.
    surprises = np.minimum(rotations.length(own - expected), 2 * rotations.length(own))
    # A real strike gathers speed along its way and loses it so. Without that, unrest nearby excuses only so much.
    is_swing = np.minimum(*((step * own).sum(axis=-1) for step in (b, c))) > 0.15 * rotations.length(own) ** 2
    leeway = np.where(is_swing, 1.5 * unrest, np.minimum(1.5 * unrest, least / 3))
    # The geometric mean is little moved by the jumps themselves, and its moving maximum covers a burst to its ends.
    half_width = max(frames_in(0.12, rate), 6)
    noise = moving_max(np.expm1(moving_mean(np.log1p(surprises), half_width)), half_width)
    return surprises, least + leeway + 3 * noise


def _flips(track: JointTrack, surprises: Floats, thresholds: Floats, least: float, rate: float) -> list[Fault]:
    """A jump that a later one takes back is a flip, and so is a tangle of jumps. Step i leads to frame i + 1."""
    is_jump = surprises > thresholds
    longest, tangle = max(frames_in(FLIP_SECONDS, rate), FLIP_FRAMES), frames_in(TANGLE, rate)
    faults: list[Fault] = []
    free = 0
    for jump in np.flatnonzero(is_jump).tolist():
        if jump < free:
            continue
        # The other end of a flip may be hidden in quick motion, so it need only be half as large.
        near = np.arange(max(jump - longest, free), min(jump + longest + 1, len(surprises)))
        partners = near[(surprises[near] > surprises[jump] / 2) & (near != jump)]
        for partner in partners[np.argsort(np.abs(partners - jump), kind="stable")[:4]].tolist():
            first, last = sorted((jump, partner))
            if track.undone(first + 1, last + 1)[1] < 0.5 * surprises[jump]:
                break
        else:
            first = last = jump
            while (following := np.flatnonzero(is_jump[last + 1 : last + 1 + tangle])).size:
                last += 1 + int(following[-1])
        # A lone jump has no second one to confirm it, so it must be larger.
        if last > first or surprises[jump] > thresholds[jump] + LONE_JUMP * least:
            kind: Kind = "flip" if last > first else "jump"
            start = first + 1
            # The frames between two brief faults in quick succession are no better than they.
            if faults and start - free <= tangle / 3 and max(last - first, free - faults[-1].start) <= tangle / 3:
                kind, start = "flip", faults.pop().start
            faults.append(Fault(kind, track.joint, start, last + 1, track.in_position))
            free = last + 1
    return faults


def _holds(track: JointTrack, steps: Floats, least: float, rate: float) -> list[tuple[Fault, float]]:
    """Each stretch in which the track is frozen amid motion, with the larger of the leaps at its ends."""
    speeds = rotations.length(steps)
    at_zero = rotations.length(track.path if track.in_position else track.path[:, 1:]) < 1e-7
    frozen = [span for span in spans(_frozen(track.path, rate)).tolist() if not at_zero[span[0]]]
    holds = []
    for first, last in [*frozen, *(spans(at_zero) - (0, 1)).tolist()]:  # a single row of zeros is a dropout too
        entry, exit_ = _leap(steps[max(first - 3, 0) : first][::-1]), _leap(steps[last : last + 3])
        is_zero = at_zero[first]
        if max(speeds[max(first - 2, 0) : last + 2]) * rate > BRISK:
            start = first if is_zero or entry > least / 5 else first + 1
            hold = Fault("zeroed" if is_zero else "hold", track.joint, start, last + 1, track.in_position)
            holds.append((hold, max(entry, exit_)))
    return holds


def _leap(steps: Floats) -> float:
    """The degrees by which the first of three steps away from a hold exceeds what the other two make likely."""
    if len(steps) < 3:
        return float(rotations.length(steps[:1]).sum()) / 3
    first, second, third = steps
    if rotations.length(first) < 1.5 * rotations.length(second):
        return 0.0
    return float(rotations.length(first - second) - 1.5 * rotations.length(second - third))


def _judged(holds: list[tuple[Fault, float]], least: float, rate: float) -> list[Fault]:
    """Joints that freeze and thaw together were lost together, if any of them leaps.

    A lone joint must leap further and freeze for longer, since a knee rests on its limit in just this way.
    """
    limbs = defaultdict(list)
    for hold, leap in holds:
        limbs[hold.start, hold.stop].append((hold, leap))
    faults = []
    for (start, stop), limb in limbs.items():
        lenience = 1 if len(limb) > 1 else 3
        is_lost = max(leap for _, leap in limb) > lenience * least / 6
        if is_lost and stop - start < SHORTEST_HOLD * rate and (len(limb) < 3 or start == 0):
            continue  # a joint or two may pass through zero, and a take may begin there
        if is_lost or stop - start >= lenience * SHORTEST_PAUSE * rate:
            faults += [replace(hold, certain=hold.certain and is_lost) for hold, _ in limb]
    return faults


def _with_cuts(faults: list[Fault], tracks: int, take: Recording) -> list[Fault]:
    """Where much of the body jumps for good, or the root to another place, a new shot begins. Other jumps are eased."""
    jumps, roots = [fault for fault in faults if fault.kind == "jump"], skeleton_of(take).roots
    counts = np.bincount([jump.start for jump in jumps], minlength=len(take))
    is_cut = counts >= max(CUT_SHARE * tracks, 3)
    is_cut[[*take.breaks, *(jump.start for jump in jumps if jump.in_position and roots[jump.joint])]] = True
    easing, near_cut = frames_in(EASING, rate_of(take)), moving_max(is_cut, 1)
    result = [Fault("cut", 0, frame, frame + 1, certain=False) for frame in np.flatnonzero(is_cut).tolist()]
    for fault in faults:
        if fault.kind == "jump":
            if near_cut[fault.start]:
                continue
            # The first or last frames may be a pose for retargeting.
            if fault.start <= 2:
                result.append(replace(fault, start=0, certain=False))
            elif fault.start >= len(take) - 2:
                result.append(replace(fault, stop=len(take), certain=False))
            else:
                start, stop = max(fault.start - easing, 1), min(fault.stop + easing, len(take) - 1)
                result.append(replace(fault, start=start, stop=stop))
        elif is_cut[fault.start : fault.stop + 1].any():
            result.append(replace(fault, certain=False))
        else:
            result.append(fault)
    return result
