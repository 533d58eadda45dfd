"""The facts of a recording, for the terminal."""

import os

from tabulate import tabulate

from imputebench.core.errors import counted
from imputebench.repair.diagnosis.facts import Facts
from imputebench.repair.diagnosis.motion_text import motion_lines
from imputebench.repair.diagnosis.suspects import Suspect


def headline(facts: Facts) -> str:
    files = facts.get("files", ())
    shared = os.path.commonprefix(files) if len(files) > 1 else ""  # noqa: RUF071
    name = f"{facts['path']} ({shared}*)" if shared else facts["path"]
    return f"{name}: {facts['format_title']}, {'; and '.join(map(_timing, facts.get('clocks', [facts])))}"


def _timing(clock: Facts) -> str:
    frames, rate, source = counted(clock["frames"], "frame"), clock["rate_hz"], clock["rate_source"]
    if not rate:
        return f"{frames} at an unknown rate"
    origin = source if source == "--rate" else f"the {source}"
    return f"{frames} at {rate:g} Hz (from {origin}), {clock['frames'] / rate:,.1f} s"


def as_text(facts: Facts) -> str:
    if facts["format"] == "batch":
        return "\n\n".join(map(as_text, facts["trials"]))
    lines = [headline(facts), *(motion_lines(facts) if facts["format"] == "bvh" else _sensor_lines(facts))]
    if facts["missing_frames"]:
        lines.append(f"Frames that lack data: {facts['missing_frames']:,}.")
    elif facts["missing_frames"] is None or facts["format"] == "bvh":
        lines.append("No value is empty.")
    else:
        lines.append("Nothing is lost.")
    if facts.get("suspect"):
        lines.append(f"Suspect: {suspect_counts(facts)}.")
    return "\n".join([*lines, *(f"Note: {note}" for note in facts["notes"])])


def suspect_counts(facts: Facts) -> str:
    counts = facts["suspect"].items()
    return "; ".join(
        f"{counted(frames, 'frame')} with values {Suspect[kind.upper()].description}" for kind, frames in counts
    )


def _sensor_lines(facts: Facts) -> list[str]:
    quantities = dict.fromkeys(
        f"{quantity} ({unit or 'unit not stated'})"
        for held in facts["units"].values()
        for quantity, unit in held.items()
    )
    rows = [
        (
            sensor,
            f"{loss['first_frame']}-{loss['first_frame'] + loss['frames'] - 1}",
            *(f"{loss[key]:,} ({loss[key] / loss['frames']:.1%})" for key in ("missing_frames", "suspect_frames")),
            f"{loss['gaps']:,}",
            _lengths(loss["gap_lengths"]),
        )
        for sensor, loss in facts["loss"].items()
        if sensor in facts["sensors"]
    ]
    are_markers = all(set(held) == {"position"} for held in facts["units"].values())
    header = ("marker" if are_markers else "sensor", "frames", "lost", "suspect", "gaps", "gap lengths (count)")
    return [f"Holds {', '.join(quantities)}.", "", tabulate(rows, header, disable_numparse=True), ""] if rows else []


def _lengths(counts: dict[int, int]) -> str:
    parts = [f"{length} ({count:,})" for length, count in counts.items()]
    return ", ".join(parts if len(parts) <= 6 else [*parts[:4], "…", parts[-1]])
