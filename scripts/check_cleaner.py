"""The figures of docs/motion.md: blind_denoiser against the plain filters, on real and synthetic faults.

Each filter is tuned for the score that is reported, on the very takes that it is scored on, which favours it.
Of a CMU clip, the middle 160 frames serve for that.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from imputebench.core.arrays import spans
from imputebench.core.errors import InputError
from imputebench.core.recording import Recording
from imputebench.corruptions.base import corrupt
from imputebench.corruptions.noise import RotationNoise
from imputebench.datasets.mocap import load_cmu, load_edinburgh
from imputebench.datasets.ui_prmd import load_ui_prmd
from imputebench.formats.bvh import parse_bvh
from imputebench.models.base import Model
from imputebench.models.catalogue import make_model
from imputebench.models.denoiser.cleaner import FEWEST_FRAMES
from imputebench.motion import rotations
from imputebench.motion.faults import fault_mask
from imputebench.motion.poses import complete, joints_of, rate_of, set_aside_t_pose, skeleton_of
from imputebench.motion.windows import frames_in, moving_max
from imputebench.pages.text import grid
from imputebench.repair.takes import CLEANER, FILTERS
from imputebench.runs.scoring import score

RATES = (30, 120)
LEVELS = (0.027, 0.055, 0.125, 0.25)
JITTER = {"smoothed": 0.029, "root": 0.019}
LARGE_MOVE = 0.03  # metres
Rows = Iterator[list]


def at_rate(clips: Sequence[Recording], rate: float) -> list[Recording]:
    return [replace(clip, values=clip.values[:: round(rate_of(clip) / rate)], rate=float(rate)) for clip in clips]


def tuned(name: str, clips: Sequence[Recording], noise: RotationNoise, criterion: str) -> Model:
    model = make_model(name, tune_on=criterion)
    model.tune(clips, [corrupt(clip, noise) for clip in clips])
    return model


def real(cleaner: Model, options: argparse.Namespace) -> Rows:
    """Means over the test takes of UI-PRMD."""
    takes, noise = load_ui_prmd(options.data / "ui_prmd").test, RotationNoise(0, "recorded")
    keys = ["position_cm", "velocity_cm_s", "acceleration_m_s2", "foot_slide"]
    filters = {name: tuned(name, takes, noise, "velocity_cm_s") for name in FILTERS}
    yield ["Model", *keys]
    for name, model in {"identity": make_model("identity"), **filters, CLEANER: cleaner}.items():
        yield [name, *score(model, takes, noise).tables["clips"][keys].mean()]


def jitter(cleaner: Model, options: argparse.Namespace) -> Rows:
    """Joint error in cm, and foot slide in cm/s, on CMU's test clips."""
    yield ["Noise", "Hz", "Input", "Best filter", "Its error", "Cleaner", "Ratio", "Slide: truth", "input", "cleaner"]
    for rate in RATES:
        clips, identity = at_rate(load_cmu(options.data / "cmu").test, rate), make_model("identity")
        slide = score(identity, clips, RotationNoise(0)).scores["foot_slide"]
        for kind, level in JITTER.items():
            noise = RotationNoise(level, kind)
            given, cleaned = (score(model, clips, noise).scores for model in (identity, cleaner))
            pieces = [clip.with_values(clip.values[max(len(clip) // 2 - 80, 0) :][:160]) for clip in clips]
            best, name = min(
                (score(tuned(name, pieces, noise, "position_cm"), clips, noise).scores["position_cm"], name)
                for name in FILTERS
            )
            errors = [given["position_cm"], name, best, cleaned["position_cm"], cleaned["position_cm"] / best]
            yield [kind, rate, *errors, slide, given["foot_slide"], cleaned["foot_slide"]]


def events(cleaner: Model, options: argparse.Namespace) -> Rows:
    """Each fault's peak error in degrees and in cm, averaged over the faults put into CMU's test clips."""
    yield ["Fault", "Hz", "Count", "Input (°)", "Cleaner (°)", "Input (cm)", "Cleaner (cm)", "Cut by three quarters"]
    for rate in RATES:
        clips = at_rate(load_cmu(options.data / "cmu").test, rate)
        for kind in "flips", "held", "zeroed":
            outcome, peaks = score(cleaner, clips, RotationNoise(0.2, kind)), []
            for truth, *takes in zip(clips, outcome.corrupted, outcome.restored, strict=True):
                joints, skeleton = joints_of(truth), skeleton_of(truth)
                turns, paths = joints.quaternions(truth.values), skeleton.world_positions(truth.values)
                errors = [rotations.geodesic(turns, joints.quaternions(take.values)) for take in takes]
                errors += [100 * rotations.length(paths - skeleton.world_positions(take.values)) for take in takes]
                for start, stop in spans(errors[0].max(axis=1) > 1e-3):
                    peaks.append([error[start:stop].max() for error in errors])
            mended = np.mean([peak[1] <= peak[0] / 4 for peak in peaks])
            yield [kind, rate, len(peaks), *np.mean(peaks, axis=0), f"{mended:.0%}"]


def white(cleaner: Model, options: argparse.Namespace) -> Rows:
    """Geodesic error in degrees on CMU's test clips, and with the angle stage alone."""
    clips, angle_stage = load_cmu(options.data / "cmu").test, make_model(CLEANER)
    angle_stage.smoother = None
    yield ["Noise", "Level", "Angle stage", "Cleaner", "Slide: angle stage", "cleaner"]
    noises = [RotationNoise(level) for level in (0, *LEVELS)]
    for noise in noises + [
        RotationNoise(0.055, kind) for kind in ("gaussian", "correlated", "few_joints", "spikes", "missing")
    ]:
        scores = [score(model, clips, noise).scores for model in (angle_stage, cleaner)]
        yield [noise.kind, f"{noise.level:g}", *(one[key] for key in ("geodesic_deg", "foot_slide") for one in scores)]


def skeletons(cleaner: Model, options: argparse.Namespace) -> Rows:
    """Geodesic error under uniform noise, over that of a Butterworth filter which is tuned on each file's own truth."""
    yield ["File", "Joints", "Hz", "Frames", *map(str, LEVELS)]
    for clip in (clip for clip in _read(options.files) if len(clip) >= FEWEST_FRAMES):
        ratios = []
        for noise in map(RotationNoise, LEVELS):
            models = cleaner, tuned("butterworth", [clip], noise, "geodesic_deg")
            ours, filtered = (score(model, [clip], noise).scores["geodesic_deg"] for model in models)
            ratios.append(ours / filtered)
        yield [clip.name, len(joints_of(clip).names), round(rate_of(clip)), len(clip), *ratios]


def clean(cleaner: Model, options: argparse.Namespace) -> Rows:
    """Takes without added noise. A move is unnamed if no fault is named near it, in a joint that carries it."""
    cmu = load_cmu(options.data / "cmu")
    sets = {
        "cmu": [*cmu.train, *cmu.validation, *cmu.test],
        "edinburgh": load_edinburgh(options.data / "edinburgh").test,
    }
    sets |= {f"{name} at 30 Hz": at_rate(clips, 30) for name, clips in sets.items()} | {
        "files": list(_read(options.files))
    }
    yield ["Takes", "Count", "Frames with a move over 3 cm (%)", "Takes with one", "Largest unnamed move (cm)"]
    for name, clips in sets.items():
        large, unnamed = [], [0.0]
        for clip in clips:
            skeleton = skeleton_of(clip)
            result = cleaner.restore(skeleton.recording(clip.values, rate=clip.rate))
            moves = rotations.length(skeleton.world_positions(result.values) - skeleton.world_positions(complete(clip)))
            named = fault_mask(getattr(result, "mended", ()), *moves.shape).any(axis=-1) @ skeleton.subtrees
            large.append(moves.max(axis=1) > LARGE_MOVE)
            unnamed.append(100 * moves[~moving_max(named, frames_in(0.1, rate_of(clip)))].max(initial=0))
        if clips:
            yield [name, len(clips), 100 * np.concatenate(large).mean(), sum(map(np.any, large)), max(unnamed)]


def punches(cleaner: Model, options: argparse.Namespace) -> Rows:
    """The share of their true peak speed that the punches of CMU's 02_05 keep."""
    clip = next(clip for clip in load_cmu(options.data / "cmu").test if clip.name == "02_05")
    yield ["Noise", "Hz", "Punches", "Mean", "Least"]
    for take in (at_rate([clip], rate)[0] for rate in RATES):
        hands, lag = joints_of(take, ["LeftHand", "RightHand"]).indices, frames_in(1 / 30, rate_of(take))
        for noise in RotationNoise(0), RotationNoise(0.029), RotationNoise(0.029, "smoothed"):
            paths = [
                skeleton_of(take).world_positions(one.values)[:, hands]
                for one in (take, *score(cleaner, [take], noise).restored)
            ]
            true, kept = (30 * rotations.length(path[lag:] - path[:-lag]) for path in paths)
            is_punch = (true > 0.7 * true.max()) & (true == moving_max(true, 10 * lag))
            shares = moving_max(kept, 2 * lag)[is_punch] / true[is_punch]
            yield [
                noise.kind if noise.level else "none",
                round(rate_of(take)),
                len(shares),
                shares.mean(),
                shares.min(),
            ]


def speed(cleaner: Model, options: argparse.Namespace) -> Rows:
    """Seconds of a take that are cleaned in a second, the better of two runs."""
    clip = next(clip for clip in load_cmu(options.data / "cmu").test if clip.name == "02_05")
    long = clip.with_values(np.concatenate([clip.values, clip.values[::-1]] * 5))
    yield ["Noise", "Hz", "Seconds", "Times real time"]
    for take in (at_rate([one], rate)[0] for one in (clip, long) for rate in RATES):
        for noise in RotationNoise(0), RotationNoise(0.029), RotationNoise(0.029, "smoothed"):
            noisy, times = corrupt(take, noise), []
            for _ in range(2):
                started = time.perf_counter()
                cleaner.restore(noisy)
                times.append(time.perf_counter() - started)
            seconds = len(take) / rate_of(take)
            yield [
                noise.kind if noise.level else "none",
                round(rate_of(take)),
                round(seconds),
                round(seconds / min(times)),
            ]


def _read(files: Sequence[Path]) -> Iterator[Recording]:
    for file in files:
        try:
            yield set_aside_t_pose(parse_bvh(file)[0])
        except InputError as refusal:
            print(f"Skipped: {refusal}")


def main() -> None:
    parts = {part.__name__: part for part in (real, jitter, events, white, skeletons, clean, punches, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, default="data", help="the folder that holds cmu, edinburgh and ui_prmd")
    parser.add_argument("--files", type=Path, nargs="+", default=[], help="clean takes, for `skeletons` and `clean`")
    options = parser.parse_args()
    cleaner = make_model(CLEANER)
    for part in map(parts.__getitem__, options.parts):
        header, *rows = tqdm(part(cleaner, options), part.__name__, unit="row", leave=False)
        cells = [[f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
        print(f"{part.__doc__}\n\n{grid(header, cells, 'pipe')}\n", flush=True)


if __name__ == "__main__":
    main()
