"""Five activities from S. Perneel's thesis (KU Leuven): three Xsens MTw at 100 Hz, with real packet loss."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from imputebench.core.errors import InputError
from imputebench.core.recording import Recording
from imputebench.datasets.dataset import Dataset, Subjects, dataset_folder, how_to_get, split_by_subject
from imputebench.datasets.signals import Names, assemble, choose, while_all_run
from imputebench.formats.clocks.clock import Timing
from imputebench.formats.registry import format_of
from imputebench.formats.trial import Trial

FILE_NAME = re.compile(r"(tp(\d+)-\d+-([a-z]+))-000_00B42D71\.csv")
SENSORS = {"00B42D71": "wrist", "00B42D0F": "thigh", "00B42D95": "ankle"}
ACTIVITIES = ("walking", "running", "upstairs", "downstairs", "jumping")
QUANTITIES = (
    "acceleration",
    "free acceleration",
    "angular velocity",
    "magnetic field",
    "velocity increment",
    "orientation increment",
    "orientation",
)
SETTLING = 30  # the first frames, in which the sensor's filter has not yet found its orientation


def load_mtw_activities(
    path: str | Path = "data/mtw_activities",
    activities: Names = "all",
    quantities: Names = "free_acceleration",
    validation: Subjects = ("6",),
    test: Subjects = ("7", "8"),
) -> Dataset:
    """Lost packets are NaN. So is the row after each loss: it sums up the whole gap, and is no sample."""
    folder = dataset_folder("mtw_activities", path)
    activities, quantities = choose("activities", activities, ACTIVITIES), choose("quantities", quantities, QUANTITIES)
    recordings = [
        _recording(file, quantities, name=named[1], subject=named[2])
        for file in sorted(folder.rglob("*.csv"))
        if (named := FILE_NAME.fullmatch(file.name)) and named[3] in activities
    ]
    if not recordings:
        raise InputError(f"{folder} holds no tp<person>-<trial>-<activity>-000_….csv. {how_to_get('mtw_activities')}")
    return split_by_subject("mtw_activities", recordings, validation, test)


def _recording(first: Path, quantities: list[str], name: str, subject: str) -> Recording:
    paths = [first.with_name(f"{name}-000_{device}.csv") for device in SENSORS]
    whole = Trial.of([format_of(path).read(path, Timing()) for path in paths]).recording
    signals = [signal for signal in whole.signals if signal.quantity in quantities]
    if len(signals) != len(SENSORS) * len(quantities):
        raise InputError(f"The files {first.with_name(name)}-* are not as published. {how_to_get('mtw_activities')}")
    parts = [whole.values[:, signal.columns] for signal in signals]
    frames = while_all_run(parts)
    for values in parts:
        values[1:][np.isnan(values[:-1]).all(axis=1)] = np.nan
    return assemble(
        [replace(signal, sensor=SENSORS[signal.sensor]) for signal in signals],
        [values[frames][SETTLING:] for values in parts],
        name=name,
        subject=subject,
        rate=whole.rate,
    )
