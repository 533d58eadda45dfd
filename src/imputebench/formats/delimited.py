"""Read a table of text: MT Manager, DOT, MVN CSV, or any CSV or TSV of numeric channels."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from imputebench.errors import InputError
from imputebench.formats import columns, exporters, mvn
from imputebench.formats.delimited_writer import DelimitedWriter
from imputebench.formats.dialect import EMPTY, TIME_OF_DAY, Layout, find_layout, read_lines
from imputebench.formats.timeline import Clock, place_rows
from imputebench.formats.trial import Signal, Source, Table, listed
from imputebench.recording import Floats, Indices

MAX_VALUE = 1e30
_SEPARATOR = "\x1f"
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_LOOKS_NUMERIC = r"[-+−(]?\d[\d\s.,'’]*(?:[eE][-+]?\d+)?[-)]?"


def read_delimited(path: Path) -> Source:
    lines = read_lines(path)
    layout = find_layout(path, lines)
    names, format_ = layout.names, exporters.exporter(path, layout.preamble)
    numbers = np.array([i for i in range(layout.first, len(lines)) if layout.dialect.is_row(lines[i])])
    cut_off = _is_cut_off(lines, numbers, layout)
    dropped, numbers = (int(numbers[-1]), numbers[:-1]) if cut_off else (None, numbers)
    cells = _parse(path, lines, numbers, layout)
    if any((columns.is_time(n) or columns.is_counter(n)) and cells[i].count() for i, n in enumerate(names)):
        filled = cells.notna().any(axis=1).to_numpy()  # the clock, not an empty row, says what is lost
        cells, numbers = cells[filled], numbers[filled]

    rows, labels = _numbers(path, cells, lines, numbers, layout)
    clocks = _clocks(names, cells, rows, format_)
    counter, time = (
        next((c for c in clocks.values() if c.counts == counts), None) for counts in (True, False)
    )
    measured = [
        i
        for i, name in enumerate(names)
        if not (i in clocks or i in labels or np.isnan(rows[:, i]).all())
        and not (columns.is_time(name) or columns.is_counter(name) or columns.is_flag(name, rows[:, i]))
    ]
    information = exporters.general_information(path) if format_ == exporters.MVN_CSV else None
    rate = exporters.stated_rate(layout.preamble + "".join(read_lines(information) if information else []))
    timeline = place_rows(path, rows.shape, counter, time, rate, lambda row: f"line {numbers[row] + 1}")
    shared = time if format_ == exporters.DOT else counter
    joinable = shared and not exporters.is_unsynchronised(layout.preamble)

    rows, signals = rows[:, measured], _signals(path, layout, format_, rows, measured)
    table = Table.from_rows(
        [names[i] for i in measured],
        rows,
        signals,
        timeline,
        timeline.anchor(shared) if shared and joinable else None,
    )
    if not table.signals:
        raise InputError(
            f"{path} holds no measurements: its columns are empty, zero, clocks or labels. Export more."
        )
    others = [i for i in range(len(names)) if i not in clocks]
    notes = [f"The last row (line {len(lines)}) is cut off, and is dropped."] * cut_off
    if kept := [names[i] for i in others if i not in measured and cells[i].count()]:
        notes.append(f"Labels and flags, never filled: {listed(kept)}.")
    constant = {i for i in others if cells[i].nunique(dropna=False) == 1}
    writer = DelimitedWriter(path, layout, numbers, dropped, table, measured, clocks, constant)
    return Source(path, format_, [table], writer.write, cut_off, notes=notes)


def _is_cut_off(lines: list[str], numbers: Indices, layout: Layout) -> bool:
    """Whether the last row lacks cells, or ends in the middle of a number that always has the same digits."""
    *before, last = (layout.dialect.cells(lines[i]) for i in numbers[-30:])
    if len(last) < len(layout.names):
        return bool(before)
    if lines[numbers[-1]].endswith(("\n", "\r")):
        return False
    digits = [len(re.split("[.,]", row[-1] + ".")[1]) for row in (*before, last)]
    stub = re.fullmatch(r"-|[-\d.,]+[eE][-+]?", last[-1])
    return bool(before and stub) or (
        len(before) > 3 and len(set(digits[:-1])) == 1 and digits[0] > max(2, digits[-1])
    )


def _parse(path: Path, lines: list[str], numbers: Indices, layout: Layout) -> pd.DataFrame:
    """The cells of the given lines, as numbers where a whole column is numbers."""
    dialect, width, text = layout.dialect, len(layout.names), io.BytesIO()
    for number in numbers.tolist():
        line = lines[number]
        if '"' in line or not dialect.delimiter or line[0] == "\ufeff":
            line = re.sub("[\r\n]", " ", _SEPARATOR.join(dialect.cells(line)))
        else:
            line = line.rstrip("\r\n").replace(dialect.delimiter, _SEPARATOR)
        if line.count(_SEPARATOR) != width - 1:
            raise InputError(
                f"{path}, line {number + 1}: {line.count(_SEPARATOR) + 1} cells, where the other rows have {width}. "
                "Correct or remove that line."
            )
        text.write(f"{line}{_SEPARATOR}\n".encode(errors="replace"))
    data = text.getvalue().replace(b"\0", b"?")
    return pd.read_csv(
        io.BytesIO(data.translate(_SWAP_MARKS) if dialect.decimal == "," else data),
        sep=_SEPARATOR,
        names=range(width + 1),
        usecols=range(width),
        quoting=csv.QUOTE_NONE,
        keep_default_na=False,
        na_values=[*EMPTY, "NaN", "NA", " ", " NaN", " nan"],
        skip_blank_lines=False,
        low_memory=False,
    )


def _numbers(
    path: Path, cells: pd.DataFrame, lines: list[str], numbers: Indices, layout: Layout
) -> tuple[Floats, set[int]]:
    """[rows, columns], and which columns hold text. A stray word among numbers is refused, never filled over."""
    rows, labels = np.full(cells.shape, np.nan), set()
    for i, name in enumerate(layout.names):
        if cells[i].dtype.kind in "iuf":
            rows[:, i] = cells[i]
            wrong = np.abs(rows[:, i]) > MAX_VALUE
        else:
            text = cells[i].astype("string").fillna("").str.strip()
            filled = ~text.str.lower().isin(EMPTY).to_numpy(bool)
            values = pd.to_numeric(text.where(filled), errors="coerce").to_numpy(float, na_value=np.nan)
            wrong = filled & ~(np.abs(values) <= MAX_VALUE)
            numeric = ~wrong | text.str.fullmatch(_LOOKS_NUMERIC).to_numpy(bool)
            is_label = columns.is_flag(name, np.zeros(1)) or columns.folded(name) in ("date", "datum")
            if wrong.any() and (is_label or numeric[filled].mean() < 0.5):
                labels.add(i)
                continue
            rows[:, i] = values
        if wrong.any():
            number = numbers[wrong.argmax()]
            raise InputError(
                f"{path}, line {number + 1}: {layout.dialect.cells(lines[number])[i][:40]!r} in column {name} is not "
                f"a number like -1234{layout.dialect.decimal}5, up to {MAX_VALUE:g}. Correct it, or empty the cell "
                "to have it filled."
            )
    return rows, labels


def _clocks(names: list[str], cells: pd.DataFrame, rows: Floats, format_: str) -> dict[int, Clock]:
    """The counters and times by column, those that advance most often first."""
    clocks = {}
    for i, name in enumerate(names):
        readings, key = rows[:, i].copy(), columns.folded(name)
        if cells[i].count() and TIME_OF_DAY.search(str(cells[i].dropna().iloc[0])):
            parts = cells[i].astype("string").str.replace(",", ".").str.extract(TIME_OF_DAY.pattern, re.ASCII)
            readings = parts.astype("Float64").to_numpy(float, na_value=np.nan) @ [3600, 60, 1]
            clocks[i] = Clock(name, readings, seconds=1.0, moduli=(86400,))
        elif np.isnan(readings).mean() > 0.5:
            continue
        elif key == "sampletimefine":
            clocks[i] = Clock(
                name, readings, seconds=1e-6 if format_ == exporters.DOT else 1e-4, moduli=(2**32,)
            )
        elif columns.is_time(name):
            clocks[i] = Clock(name, readings, seconds=columns.tick_seconds(name, readings), moduli=(2**32,))
        elif columns.is_counter(name) and not (readings % 1 > 0).any():
            packets = bool(re.search("packet|count|seq", key))
            moduli = (2**16, 2**32) if format_ != exporters.PLAIN else (2**8, 2**16, 2**32)
            clocks[i] = Clock(name, readings, True, moduli=moduli * packets, strided=not packets)
    if not clocks and len(names) > 1 and _is_ruler(rows[:, 0]):
        clocks[0] = Clock(
            names[0] or "the first column", rows[:, 0].copy(), counts=not (rows[:, 0] % 1).any(), strided=True
        )
    advances = {i: np.mean(np.diff(clock.ticks) > 0) if len(rows) > 1 else 1 for i, clock in clocks.items()}
    ranked = sorted(clocks, key=lambda i: (-round(advances[i], 1), clocks[i].seconds is None))
    return {i: clocks[i] for i in ranked if advances[i] > 0}


def _is_ruler(values: Floats) -> bool:
    """Whether a column with an unfamiliar name, or none, rises in equal steps and their multiples."""
    steps = np.diff(values)
    if len(steps) < 10 or not (steps > 0).all():
        return False
    multiples = steps / np.quantile(steps, 0.3, method="lower")
    return bool(
        np.mean(np.abs(multiples - 1) < 0.07) > 0.3
        and (np.abs(multiples - np.rint(multiples)) < 0.1 * np.minimum(multiples, 5) + 0.16).all()
    )


def _signals(path: Path, layout: Layout, format_: str, rows: Floats, measured: list[int]) -> list[Signal]:
    """The signals, with columns that count the measured ones only."""
    names, places = [layout.names[i] for i in measured], range(len(measured))
    if format_ == exporters.MVN_CSV and (titled := mvn.titled(path.stem)):
        return mvn.sheet_signals(titled[1], names, places)
    if format_ == exporters.PLAIN:
        return columns.find_signals(names, rows[:, measured], places, "sensor")
    sensor = exporters.sensor_name(path, layout.preamble)
    units = exporters.UNITS | ({"angular velocity": "deg/s"} if format_ == exporters.DOT else {})
    signals = []
    for signal in columns.find_signals(names, rows[:, measured], places, sensor):
        signal = replace(signal, sensor=sensor, unit=signal.unit or units.get(signal.quantity, ""))
        if signal.quantity == columns.UNNAMED:
            signal = replace(signal, quantity=names[signal.columns[0]])
        elif signal.quantity == "orientation" and len(signal.columns) == 3:
            signal = replace(signal, kind="euler", unit="deg")
        signals.append(signal)
    return signals
