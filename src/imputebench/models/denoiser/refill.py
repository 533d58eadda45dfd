"""New values for a fault: a flip is turned back, and a lost limb is predicted from the rest of the body."""

from collections import defaultdict

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from imputebench.core.arrays import Floats, Indices, Mask, interpolate_linearly, spans, squared_distances
from imputebench.core.recording import Recording
from imputebench.motion import checks, rotations
from imputebench.motion.faults import METRES_A_DEGREE, Fault, JointTrack, fault_mask, moving_tracks
from imputebench.motion.poses import joints_of, rate_of, skeleton_of
from imputebench.motion.windows import frames_in, moving_max, moving_mean

DEGREES = 360 / np.pi  # in a unit of quaternion
STEADY_FLIP = 12.0  # degrees by which the two ends of a flip may disagree, for the motion inside to be trusted
LEAST_TWIST = 0.01  # metres
MEMORY = 20.0  # seconds on either side of a gap in which similar moments are sought
NEARBY, SIMILAR, CANDIDATES = 24, 180, 1200  # frames: learnt from on each side, learnt from elsewhere, and compared
LOOK_AROUND = 0.13  # seconds before and after a moment, whose poses describe it too
CORRELATION = 0.3  # seconds over which what the body does not explain dies away
TIME_SHARE, NOISE_SHARES = 0.04, (1e-5, 1e-3, 0.05)  # of the variance; the likeliest share of noise is taken


def refill(take: Recording, values: Floats, faults: list[Fault]) -> Floats:
    """A copy of the complete `values`, with the frames of `faults` replaced."""
    if not faults:
        return values
    skeleton, rate = skeleton_of(take), rate_of(take)
    tracks = {(track.joint, track.in_position): track for track in moving_tracks(take, values)}
    faults = [fault for fault in faults if (fault.joint, fault.in_position) in tracks]
    gaps = defaultdict(list)
    for fault in faults:
        track = tracks[fault.joint, fault.in_position]
        if fault.kind == "flip" and fault.stop - fault.start > 2:
            undone, disagreement = track.undone(fault.start, fault.stop)
            if disagreement < STEADY_FLIP:
                track.path[fault.frames] = undone
                continue
        gaps[fault.start, fault.stop].append(fault)

    mask = fault_mask([fault for group in gaps.values() for fault in group], len(take), len(skeleton.names))
    lost = {key: mask[:, key[0], int(key[1])] for key in tracks}
    curves = {key: _bridged(track, lost[key]) for key, track in tracks.items()}
    # The root's place and heading say nothing of a limb.
    body = [key for key in tracks if not key[1] and not skeleton.roots[key[0]]]
    for (start, stop), group in gaps.items():
        frames = slice(max(start - frames_in(MEMORY, rate), 0), stop + frames_in(MEMORY, rate))
        gap = np.arange(start, stop) - frames.start
        keys = [(fault.joint, fault.in_position) for fault in group]
        known = ~np.any([lost[key][frames] for key in keys], axis=0)
        if known.any():
            witnesses = [curves[key][frames] for key in body if not lost[key][start:stop].any()]
            predicted = predict(np.hstack([curves[key][frames] for key in keys]), witnesses, known, gap, rate)
            edges = np.cumsum([curves[key].shape[1] for key in keys])[:-1]
            for key, curve in zip(keys, np.split(predicted, edges, axis=1), strict=True):
                tracks[key].path[start:stop] = curve * DEGREES if key[1] else rotations.normalise(curve)

    values = values.copy()
    for fault in faults:
        path = tracks[fault.joint, fault.in_position].path[fault.frames]
        if fault.in_position:
            columns = skeleton.position_columns[fault.joint]
            values[fault.frames, columns[columns >= 0]] = path[:, columns >= 0] * METRES_A_DEGREE / skeleton.unit
        else:
            # The angles of a fault may be on any Euler branch, so those of a sound frame are followed.
            joint = joints_of(take, [skeleton.names[fault.joint]])
            sound = values[fault.start - 1 if fault.start else min(fault.stop, len(take) - 1)]
            angles = joint.put(np.tile(sound, (len(path), 1)), path[:, None])[:, joint.columns]
            values[fault.frames, joint.columns] = angles
    return values


def twist_shifts(take: Recording, given: Floats, positions: Floats, mended: list[Fault]) -> Floats:
    """[frames, joints, 3] shifts back to the input's positions, where those were smoother than the refilled ones.

    A tracker of positions may spin a limb about its own length, and make up for it further down. Around a
    lone jump, the input is on the right path at both ends, so its smoothed positions win if they stray less.
    """
    skeleton, rate, shifts = skeleton_of(take), rate_of(take), np.zeros_like(positions)
    flipped = fault_mask([fault for fault in mended if fault.kind in ("flip", "jump")], *positions.shape[:2])
    moved = skeleton.downwards(np.any(flipped, axis=-1))
    eased = fault_mask([fault for fault in mended if fault.kind == "jump"], *positions.shape[:2])
    eased = skeleton.downwards(np.any(eased, axis=-1))
    margin = 2 * frames_in(1 / 30, rate)
    frames = np.flatnonzero(moving_max(np.any(moved, axis=1), 2 * margin))
    if not len(frames):
        return shifts
    recorded, refilled = skeleton.world_positions(given[frames]), positions[frames]
    before, after = (checks.accelerations(paths, rate) for paths in (recorded, refilled))
    smooth = moving_mean(moving_mean(recorded, margin), margin // 2)
    for joint in np.flatnonzero(moved.any(axis=0)):
        for start, stop in spans(moved[frames, joint]):
            around = slice(max(start - margin, 0), stop + margin), joint
            own = slice(start, stop), joint
            misses = [rotations.length(paths[own] - recorded[own]).max() for paths in (refilled, smooth)]
            if misses[0] < LEAST_TWIST:
                continue
            if before[around].max() < after[around].max():
                shifts[frames[start:stop], joint] = recorded[own] - refilled[own]
            elif eased[frames[start], joint] and misses[1] < misses[0]:
                shifts[frames[start:stop], joint] = smooth[own] - refilled[own]
    return shifts


def predict(curves: Floats, witnesses: list[Floats], known: Mask, gap: Indices, rate: float) -> Floats:
    """[gap, n] by a Gaussian process over the `known` frames of `curves` [frames, n].

    Two moments covary as far as the `witnesses` (the other joints' curves) are alike at them, and as far as they are
    near in time. The first part borrows from other strides, and the second joins the prediction to both ends.
    """
    candidates = np.flatnonzero(known)
    before, after = candidates[candidates < gap[0]][::-1], candidates[candidates > gap[-1]]
    spacing = np.unique(np.geomspace(1, max(0.8 * rate, NEARBY), NEARBY).round().astype(int) - 1)
    frames = np.concatenate([side[spacing[spacing < len(side)]] for side in (before, after)])
    body_kernel: Floats | float = 0.0
    if witnesses:
        poses, lag = np.hstack(witnesses), frames_in(LOOK_AROUND, rate)

        def described(moments: Indices) -> Floats:
            return np.hstack([poses[(moments + shift).clip(0, len(poses) - 1)] for shift in (-lag, 0, lag)])

        candidates = candidates[:: max(-(-len(candidates) // CANDIDATES), frames_in(1 / 30, rate))]
        distances = squared_distances(described(gap[:: -(-len(gap) // 8)]), described(candidates))
        ranks = distances.argsort(axis=1).argsort(axis=1).min(axis=0)
        frames = np.union1d(frames, candidates[np.argsort(ranks)[:SIMILAR]])
        features = described(np.concatenate([frames, gap]))
        features = features - features.mean(axis=0)
        features /= np.sqrt(features.var(axis=0).sum()) + 1e-9
        body_kernel = (features @ features.T + np.exp(-squared_distances(features, features) / 2)) / 2
    moments = np.concatenate([frames, gap])
    apart = np.abs(moments[:, None] - moments) * 3**0.5 / (CORRELATION * rate)
    time_kernel = (1 + apart) * np.exp(-apart)  # Matérn's, of smoothness 3/2

    mean, count = curves[frames].mean(axis=0), len(frames)
    targets, fits = curves[frames] - mean, []
    kernel = body_kernel + TIME_SHARE * time_kernel if witnesses else time_kernel
    for noise_share in NOISE_SHARES:
        factor = cho_factor(kernel[:count, :count] + noise_share * np.eye(count), check_finite=False)
        weights = cho_solve(factor, targets, check_finite=False)
        misfit = count * np.log((targets * weights).sum() + 1e-12) + 2 * np.log(np.diag(factor[0])).sum()
        fits.append((misfit, kernel[count:, :count] @ weights))
    return mean + min(fits, key=lambda fit: fit[0])[1]


def _bridged(track: JointTrack, lost: Mask) -> Floats:
    """A track as a curve of about unit size, with straight lines in place of what is lost."""
    if lost.all():
        return track.path
    curve = np.full(track.path.shape, np.nan)
    curve[~lost] = track.path[~lost] / DEGREES if track.in_position else rotations.continuous(track.path[~lost])
    return interpolate_linearly(curve)
