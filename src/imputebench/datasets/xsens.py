"""`data=xsens`: accelerations from a folder of Xsens exports, with a file or a subfolder for each subject."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from imputebench.core.errors import InputError, listed
from imputebench.core.recording import Recording
from imputebench.core.signals import UNNAMED
from imputebench.datasets.dataset import Dataset, Subjects, dataset_folder, split_by_subject
from imputebench.datasets.signals import assemble, while_all_run
from imputebench.datasets.trials import (
    find_sensor,
    read_trials,
    refuse_cut_off,
    require_one_rate,
    samples_of,
    subject_of,
)
from imputebench.datasets.units import has_gravity, in_common_units
from imputebench.formats.clocks.clock import Timing
from imputebench.formats.columns import folded
from imputebench.formats.trial import Trial

LOWER_BODY = ("Pelvis", "RightUpperLeg", "RightLowerLeg", "LeftUpperLeg", "LeftLowerLeg")
QUANTITIES = {"free": "free acceleration", "gravity": "acceleration", "segment": "segment acceleration"}
_DESCRIPTIONS = {
    "free acceleration": "the sensors' free acceleration, without gravity",
    "acceleration": "the sensors' acceleration, with gravity",
    "segment acceleration": "the segments' acceleration, without gravity",
}


def load_xsens(
    path: str | Path,
    sensors: Sequence[str] = LOWER_BODY,
    validation: Subjects = None,
    test: Subjects = None,
    acceleration: str = "auto",
    unit: str | None = None,
) -> Dataset:
    """`acceleration` is `free`, `gravity` or `segment`; `auto` takes the first of these that a file has.

    The values are converted to m/s² where their unit is known. `unit` is that of files which state none.
    """
    folder = dataset_folder("xsens", path, fetchable=False)
    sensors = [sensors] if isinstance(sensors, str) else [str(sensor) for sensor in sensors]
    if not sensors or len(set(map(folded, sensors))) < len(sensors):
        raise InputError("data.sensors must name each sensor once, as in data.sensors=[Pelvis,LeftFoot].")
    if acceleration not in ("auto", *QUANTITIES):
        raise InputError(f"data.acceleration={acceleration} is unknown. Use auto, {', '.join(QUANTITIES)}.")
    wanted = [QUANTITIES[acceleration]] if acceleration in QUANTITIES else list(QUANTITIES.values())

    recordings, kinds, simulated, has_gyroscopes = [], {}, False, False
    for trial in read_trials(folder, Timing(), first_of=wanted):
        recordings.append(_accelerations(trial, folder, sensors, wanted))
        kinds[recordings[-1].signals[0].quantity] = trial.path
        simulated |= any(file.simulated for file in trial.files)
        has_gyroscopes |= any(signal.quantity == "angular velocity" for signal in trial.recording.signals)
    if "acceleration" in kinds and len(kinds) > 1:
        other = next(path for kind, path in kinds.items() if kind != "acceleration")
        raise InputError(
            f"{kinds['acceleration']} holds acceleration with gravity, and {other} without; they cannot be pooled. "
            "Export them alike, or choose one that all have with data.acceleration=gravity or segment."
        )
    require_one_rate(recordings)
    recordings = in_common_units(recordings, {"acceleration": unit}, "data.unit=g, mg or mps2")
    notes = [f"The data is {' and '.join(_DESCRIPTIONS[kind] for kind in kinds)}."]
    if any(not recording.signals[0].unit for recording in recordings):
        notes.append("Neither the files nor gravity show its unit. Give data.unit=g, mg or mps2.")
    if has_gyroscopes:
        notes.append("The gyroscopes are left out; data=folder takes them too.")
    return split_by_subject("xsens", recordings, validation, test, simulated=simulated, notes=notes)


def _accelerations(trial: Trial, folder: Path, sensors: list[str], wanted: list[str]) -> Recording:
    refuse_cut_off(trial)
    held = {signal.quantity: track for track in reversed(trial.tracks) for signal in track.recording.signals}
    kind = next((kind for kind in (*wanted, UNNAMED) if kind in held), None)
    if kind is None:
        raise InputError(
            f"{trial.path} holds {listed(list(held))}, but no {wanted[0]}. Export it again with Sensor Free "
            "Acceleration (MVN) or Acceleration (MT Manager, DOT)."
        )
    track = held[kind]
    offered = [one for one in track.recording.signals if one.quantity == kind and len(one.columns) == 3]
    by_sensor = {signal.sensor: signal for signal in offered}
    signals = [replace(by_sensor[find_sensor(trial, track, offered, sensor)], sensor=sensor) for sensor in sensors]
    samples = samples_of(track)
    parts = [samples.values[:, signal.columns] for signal in signals]
    if kind == UNNAMED:  # a CSV file that does not say
        shows_gravity = any(has_gravity(replace(signals[0], quantity="acceleration"), values) for values in parts)
        kind = "acceleration" if shows_gravity else "free acceleration"
    frames = while_all_run(parts)
    return assemble(
        [replace(signal, quantity=kind, kind="vector") for signal in signals],
        [values[frames] for values in parts],
        name=trial.files[0].path.relative_to(folder).as_posix(),
        subject=subject_of(trial, folder),
        rate=track.recording.rate,
    )
