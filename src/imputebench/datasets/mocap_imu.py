"""Five virtual lower-body accelerometers on real motion: the nearest public match to the data of Song (2020)."""

from pathlib import Path

from imputebench.datasets.dataset import Dataset, Subjects, split_by_subject
from imputebench.datasets.mocap import read_cmu, read_edinburgh
from imputebench.motion.accelerometers import read_accelerometers

# Plain walking among subjects 01 to 09, as (subject or trial).
CMU_WALKS = ("02_01", "02_02", "05_01", "06_01", "07", "08")
NOTE = "The accelerations are computed from optical motion capture, not measured."


def load_cmu_imu(
    path: str | Path = "data/cmu",
    validation: Subjects = ("02",),
    test: Subjects = ("08",),
    cutoff: float = 20.0,
) -> Dataset:
    walks = [clip for clip in read_cmu(path) if clip.name in CMU_WALKS or clip.subject in CMU_WALKS]
    recordings = [read_accelerometers(clip, cutoff) for clip in walks]
    return split_by_subject("cmu_imu", recordings, validation, test, notes=[NOTE])


def load_edinburgh_imu(path: str | Path = "data/edinburgh", activity: str = "walk", cutoff: float = 20.0) -> Dataset:
    """For testing only."""
    recordings = [read_accelerometers(clip, cutoff) for clip in read_edinburgh(path, activity)]
    return Dataset("edinburgh_imu", [], [], recordings, notes=(NOTE,))
