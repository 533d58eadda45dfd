"""The rows of the speed benchmark that time whole commands."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import Pair


def _python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def _import_torch() -> None:
    _python("-c", "import torch")


def help_text(size: str) -> Pair:
    """`--help` alone, or that of `train`."""
    return lambda: _python("-m", "imputebench", *{"small": [], "large": ["train"]}[size], "--help"), _import_torch


def inspect_file(size: str) -> Pair:
    """A CSV of 18 channels and 600 or 60,000 rows."""
    folder = tempfile.TemporaryDirectory()
    values = np.random.default_rng(0).normal(size=({"small": 600, "large": 60_000}[size], 18))
    header = ",".join(f"acc_{sensor}_{axis}" for sensor in "abcdef" for axis in "xyz")
    np.savetxt(Path(folder.name, "trial.csv"), values, "%.5f", ",", header=header, comments="")
    return lambda: _python("-m", "imputebench", "inspect", str(Path(folder.name, "trial.csv"))), _import_torch


def cheap_sweep(size: str) -> Pair:
    """3 or 12 baseline runs on the built-in data, each with its plots."""
    models = ["zero", "mean", "linear", "spline"][: {"small": 1, "large": 4}[size]]

    def train(*overrides: str) -> None:
        with tempfile.TemporaryDirectory() as out:
            _python("-m", "imputebench", "train", *overrides, f"out={out}")

    return (
        lambda: train("-m", f"model={','.join(models)}", "mask_len=8,16,32"),
        lambda: [train(f"model={model}", f"mask_len={gap}") for model in models for gap in (8, 16, 32)],
    )
