"""ACCAD's open motion capture (The Ohio State University): three people, 41 markers at 120 Hz, with real occlusions."""

from dataclasses import replace
from pathlib import Path

from imputebench.core.arrays import spans
from imputebench.core.errors import InputError
from imputebench.core.recording import Recording
from imputebench.datasets.dataset import Dataset, Subjects, dataset_folder, how_to_get, split_by_subject
from imputebench.formats.folders import read_trial

IN_VIEW = 0.75  # the share of the markers that is seen while the person is inside the capture volume
SHORTEST = 3.0  # seconds


def load_accad(
    path: str | Path = "data/accad",
    validation: Subjects = ("Male1",),
    test: Subjects = ("Male2",),
    gap_free: bool = False,
) -> Dataset:
    """Of each trial, the longest stretch with the person in view; with `gap_free`, the longest without any gap.

    A trial's subject is the start of its name, as in `Male1-Walk back.c3d`.
    """
    folder = dataset_folder("accad", path)
    files = sorted(file for file in folder.rglob("*") if file.suffix.lower() == ".c3d")
    if not files:
        raise InputError(f"{folder} holds no C3D files. {how_to_get('accad')}")
    recordings = [_longest_stretch(file, 1.0 if gap_free else IN_VIEW) for file in files]
    long_enough = [one for one in recordings if one.rate and len(one) >= SHORTEST * one.rate]
    return split_by_subject("accad", long_enough, validation, test)


def _longest_stretch(file: Path, least_seen: float) -> Recording:
    trial = read_trial(file).recording
    stretches = spans(trial.observed.mean(axis=1) >= least_seen).tolist()
    start, stop = max(stretches, key=lambda span: span[1] - span[0], default=(0, 0))
    # Labels begin with the person's name, which would keep channels from matching between people.
    signals = [replace(signal, sensor=signal.sensor.rpartition(":")[2], start=0, stop=None) for signal in trial.signals]
    channels = [f"{signal.sensor}_{axis}" for signal in signals for axis in "xyz"]
    facts = {"name": file.stem, "subject": file.stem.partition("-")[0], "rate": trial.rate}
    return Recording.from_signals(trial.values[start:stop].copy(), channels, signals, **facts)
