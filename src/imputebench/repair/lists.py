"""The CSV files that say what was changed: a row for each gap, for each value, or for each joint."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd

from imputebench.repair.encoding import error_unit
from imputebench.repair.filling import Filled
from imputebench.repair.gaps import axes_of

_GAP_COLUMNS = (
    "file,sensor,quantity,columns,first_frame,last_frame,frames,start_s,end_s,status,method,"
    "expected_rmse,spline_rmse,margin_90,unit"
)


def write_gaps(filled: Filled, path: Path) -> None:
    trial = filled.trial
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_GAP_COLUMNS.split(","))
        for gap in filled.gaps.itertuples():
            source, table, signal = trial.homes[gap.signal]
            names = " ".join(table.columns[signal.columns[axis]] for axis in axes_of(gap.axes))
            errors = (gap.rmse, gap.spline_rmse, gap.margin) if gap.fill else (np.nan,) * 3
            writer.writerow(
                (
                    *map(_as_text, (source.path.name, signal.sensor, signal.quantity, names)),
                    *(gap.start, gap.stop - 1, gap.length),
                    *(f"{frame / trial.rate:.4f}" if trial.rate else "" for frame in (gap.start, gap.stop)),
                    *(("filled", _as_text(gap.method)) if gap.fill else ("left: too long", "")),
                    *(f"{error:.3g}" if error == error else "" for error in errors),
                    _as_text(error_unit(signal)),
                )
            )


def write_intervals(filled: Filled, path: Path) -> None:
    """A rotation's interval is an angle, so it is in the list of gaps, and the cells here are empty."""
    trial = filled.trial
    labels = {
        column: ",".join(_quoted(_as_text(text)) for text in (source.path.name, trial.columns[column]))
        for (source, _, _), signal in zip(trial.homes, trial.signals, strict=True)
        for column in signal.columns
    }
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write("file,column,frame,value,lower_90,upper_90\r\n")
        for start in range(0, len(filled.cells), 100_000):
            file.writelines(
                f"{labels[column]},{frame},{value:.9g},{f'{lower:.7g},{upper:.7g}' if lower == lower else ','}\r\n"
                for column, frame, value, lower, upper in filled.cells[start : start + 100_000].tolist()
            )


def write_joints(joints: pd.DataFrame, path: Path) -> None:
    joints.assign(joint=joints["joint"].map(_as_text)).to_csv(path, index=False, float_format="%.3f", errors="replace")


def _as_text(text: str) -> str:
    """A user's words, such that no spreadsheet takes them for a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if set(text) & set('",\r\n') else text
