"""`blind_denoiser`, stage by stage: refill faults, denoise angles, smooth, fit the skeleton, plant feet, check."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from imputebench.core.arrays import Floats, Mask, run_lengths
from imputebench.core.recording import Recording
from imputebench.models.denoiser.angle_stage import denoise_angles, denoise_bursts
from imputebench.models.denoiser.fitting import fit_skeleton, softened, with_strikes
from imputebench.models.denoiser.network import BandDenoiser
from imputebench.models.denoiser.passages import noisy_passages, spiked_frames
from imputebench.models.denoiser.planting import Footing, plant_feet
from imputebench.models.denoiser.refill import refill, twist_shifts
from imputebench.models.denoiser.smoother import Smoothed, SmootherInput, skeleton_tracks, smooth
from imputebench.models.denoiser.smoother_network import SmootherNetwork
from imputebench.motion import checks, rotations
from imputebench.motion.faults import CleanedTake, Fault, fault_mask, faults_in, find_faults, keyed
from imputebench.motion.inverse_kinematics import find_hinges
from imputebench.motion.poses import blend, complete, rate_of, rotating_joints, skeleton_of, varying
from imputebench.motion.windows import feathered, frames_in, moving_max

FEWEST_FRAMES = 5
LONGEST_REFILL = 3.0  # seconds
SHORT_GAP = 0.1  # seconds of missing values, which the angle stage bridges better than a prediction does
EXTRA_SMOOTHING = 0.03  # seconds of Gaussian for each unit of `smoothing` above 1
FADE = 0.05  # seconds


@dataclass(frozen=True, eq=False)
class Cleaner:
    """`free` [joints, 2] marks the rotations and positions that may change. `longest` is a refill's, in frames."""

    angle_network: BandDenoiser
    smoother: SmootherNetwork
    free: Mask
    smoothing: float = 1.0
    plants_feet: bool = True
    longest: int | None = None

    def clean(self, take: Recording) -> CleanedTake:
        faults = find_faults(take)
        cuts = [fault for fault in faults if fault.kind == "cut"]
        if not cuts:
            return self._clean_shot(take, faults)
        values, mended, left = complete(take), [], cuts
        for start, stop in pairwise([0, *(cut.start for cut in cuts), len(take)]):
            recorded = take.values[start:stop]
            shot = take.with_values(np.where(np.isnan(recorded).all(axis=0), values[start:stop], recorded))
            if len(shot) >= FEWEST_FRAMES:
                own = [fault.later(-start) for fault in faults if start <= fault.start < stop and fault.kind != "cut"]
                cleaned = self._clean_shot(shot, own)
                values[start:stop] = cleaned.values
                mended += [fault.later(start) for fault in cleaned.mended]
                left += [fault.later(start) for fault in cleaned.left]
        return CleanedTake(values, mended=mended, left=left)

    def _clean_shot(self, take: Recording, faults: list[Fault]) -> CleanedTake:
        skeleton, rate, given = skeleton_of(take), rate_of(take), complete(take)
        longest = frames_in(LONGEST_REFILL, rate) if self.longest is None else self.longest
        mended: list[Fault] = []
        left: list[Fault] = []
        for fault in faults:
            may_change = fault.certain and self.free[fault.joint, int(fault.in_position)]
            (mended if may_change and fault.stop - fault.start <= longest else left).append(fault)
        missing = _missing(take)
        is_gap = np.apply_along_axis(run_lengths, 0, missing) > SHORT_GAP * rate if missing.any() else missing
        # The faults that are left are refilled for now too, or their leaps would pass for noise in other joints.
        refilled = refill(take, given, faults + faults_in("missing", is_gap))
        # A channel that is constant, as two of a hinge's are, stays so.
        changes = varying(given)
        refilled = np.where(changes, refilled, given)
        tracks = skeleton_tracks(skeleton, refilled)
        twists = twist_shifts(take, given, tracks[..., :3], mended)
        tracks[..., :3] += twists

        joints = rotating_joints(take)
        joints = joints.only(joints.moving(refilled))
        observed = ~(missing & ~is_gap)[:, joints.indices, 0]
        denoised = denoise_angles(self.angle_network, refilled, joints, observed, rate, only_rough=True)
        denoised = np.where(changes, denoise_bursts(self.angle_network, denoised, joints, rate), given)
        steadier = skeleton_tracks(skeleton, denoised)
        steadier[..., :3] += twists
        evidence = SmootherInput.of(skeleton, tracks, steadier)
        smoothed = smooth(self.smoother, evidence, np.array(skeleton.parents), rate)

        free = self.free & _animated(take, given)
        noisy = noisy_passages(evidence, smoothed, rate)
        jittery = (noisy | (self.smoothing > 1)) & free & (self.smoothing > 0)
        spikes = spiked_frames(evidence, rate)[..., None] & (True, False) & free & ~noisy & ~missing
        in_fault = skeleton.downwards(np.any(fault_mask(mended, *tracks.shape[:2]), axis=-1))
        is_twisted = (skeleton.upwards(np.any(twists, axis=-1)) & in_fault)[..., None] & free
        gates = feathered(jittery | is_twisted, frames_in(FADE, rate))
        values = blend(take, refilled, denoised, skeleton.by_channel(gates + moving_max(spikes, 1) + missing))
        unsmoothed = values = np.where(changes, values, given)
        if gates.any():
            values = self._smoothed(take, values, evidence, smoothed, gates, is_twisted[..., 0], free)

        is_mending = missing | is_twisted | spikes
        shares = np.where(is_mending, 1, min(self.smoothing, 1))
        if not np.array_equal(values, refilled):
            harm = _harm(take, tracks[..., :3], values, is_mending)
            if harm.any():  # the angle stage's result may do none, and is then far better than the input
                fades = feathered(harm, frames_in(FADE, rate))[:, None]
                values = blend(take, values, unsmoothed, fades)
                harm &= _harm(take, tracks[..., :3], unsmoothed, is_mending)
            shares = shares * np.where(missing, 1, 1 - feathered(harm, frames_in(FADE, rate))[:, None, None])
        values = blend(take, refilled, values, skeleton.by_channel(shares))
        if left:
            kept = feathered(fault_mask(left, *tracks.shape[:2]), frames_in(FADE, rate))
            kept *= ~(fault_mask(mended, *tracks.shape[:2]) | missing)
            values = blend(take, values, given, skeleton.by_channel(kept))
        mended += faults_in("spike", spikes) + faults_in("jitter", jittery)
        return CleanedTake(np.where(changes, values, given), mended=mended, left=left)

    def _smoothed(
        self,
        take: Recording,
        values: Floats,
        evidence: SmootherInput,
        smoothed: Smoothed,
        gates: Floats,
        is_twisted: Mask,
        free: Mask,
    ) -> Floats:
        """`values`, with the noisy joints turned and shifted until the body is where the smoother has it."""
        skeleton, rate, stance = skeleton_of(take), rate_of(take), evidence.stance
        if self.smoothing > 1:
            smoothed = softened(smoothed, (self.smoothing - 1) * EXTRA_SMOOTHING * rate)
        smoothed = with_strikes(skeleton, evidence.tracks, smoothed, rate)
        translations, quaternions = fit_skeleton(skeleton, values, evidence.tracks, smoothed, gates, is_twisted, rate)
        changed = gates > 0
        if self.plants_feet and stance:
            # Noise in any joint above a foot makes it slide, and the whole leg may then turn to hold it.
            carries = skeleton.subtrees[:, stance.feet]
            shaken = (gates.max(axis=-1) @ carries).clip(max=1)
            legs = (shaken @ carries.T).clip(max=1) * (free[:, 0] & ~carries.all(axis=1))
            noise = evidence.removed[..., 0] + rotations.length(smoothed.positions - evidence.tracks[..., :3])
            feet = Footing(
                stance, smoothed.standing[:, stance.feet], noise[:, stance.feet], find_hinges(skeleton, values)
            )
            quaternions = plant_feet(skeleton, translations, quaternions, feet, legs, rate)
            changed[..., 0] |= legs > 0
        joints = rotating_joints(take)
        joints = joints.only(np.any(changed[:, joints.indices, 0], axis=0))
        fitted = joints.put(values, quaternions[:, joints.indices].astype(np.float32))
        fitted = skeleton.with_translations(fitted, translations / skeleton.unit)
        return np.where(skeleton.by_channel(changed) & varying(values), fitted, values)


def _animated(take: Recording, values: Floats) -> Mask:
    """[joints, 2] the rotations and positions that can have noise: not an unused finger's, nor stepped keys."""
    skeleton = skeleton_of(take)
    animated = np.zeros((len(skeleton.names), 2), bool)
    for signal in take.signals:
        own = values[:, signal.columns]
        if (signal.is_rotation or signal.kind == "position") and varying(own).any():
            animated[skeleton.names.index(signal.sensor), int(not signal.is_rotation)] = not keyed(own, rate_of(take))
    return animated


def _harm(take: Recording, before: Floats, values: Floats, is_mending: Mask) -> Mask:
    """[frames] around which `values` would add a pop or blunt a strike.

    The whole body then does without them, since the changes of its joints make up for each other.
    """
    skeleton, rate = skeleton_of(take), rate_of(take)
    after = skeleton_tracks(skeleton, values)[..., :3]
    harmed = checks.added_pops(before, after, rate) | checks.blunted_strikes(before, after, rate)
    excused = moving_max(skeleton.downwards(np.any(is_mending, axis=-1)), frames_in(2 * FADE, rate))
    return moving_max((harmed & ~excused).any(axis=1), frames_in(FADE, rate))


def _missing(take: Recording) -> Mask:
    """[frames, joints, 2] where a rotation or a position lacks a value."""
    skeleton = skeleton_of(take)
    missing = np.zeros((len(take), len(skeleton.names), 2), bool)
    for column in np.flatnonzero(~take.observed.all(axis=0)):
        missing[:, skeleton.owners[column], int(skeleton.is_position[column])] |= np.isnan(take.values[:, column])
    return missing
