"""What the page shows of a repaired sensor trial."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imputebench.core.arrays import Floats
from imputebench.core.errors import counted
from imputebench.motion import rotations
from imputebench.motion.encoding import encode
from imputebench.repair.diagnosis.facts import Facts
from imputebench.repair.diagnosis.text import headline
from imputebench.repair.filling.methods import PHYSICS
from imputebench.repair.filling.recordings import Filling
from imputebench.repair.output.lists import Filled
from imputebench.repair.output.loss_plot import loss_timeline
from imputebench.repair.output.marker_player import marker_player
from imputebench.repair.output.page import Panel, before_and_after, repair_page
from imputebench.repair.output.text import method_ranges, methods_paragraph, outcome_lines, plain_name

PANELS = 5
LONGEST_LABEL = 9  # characters


def sensor_page(filled: Filled, facts: Facts) -> str:
    table = [("Quantity", "Expected RMSE", "The best plain method's", "Method, by gap length in frames")]
    for row in facts["expected"]:
        errors = ["cannot be estimated"] * 2
        if row["rmse"] is not None:
            errors = [f"{row[key]:.3g} {row['unit']}" for key in ("rmse", "plain_rmse")]
            errors[1] += f" ({plain_name(row)})"
        table.append((row["quantity"], errors[0], errors[1], method_ranges(row)))
    panels = [gap_panel(filled[gap.track][1], gap) for gap in _worst_gaps(filled).itertuples()]
    return repair_page(
        f"Repair of {Path(facts['path']).resolve().name}",
        [headline(facts) + ".", *outcome_lines(facts | {"expected": []})],
        table,
        "The worst gaps",
        [(panel.caption, before_and_after(panel)) for panel in panels],
        methods_paragraph(facts),
        facts["notes"],
        next(filter(None, (marker_player(filling) for _, filling in filled)), None),
        [loss_timeline(filling) for _, filling in filled[:PANELS] if filling.recording.signals],
    )


def _worst_gaps(filled: Filled) -> pd.DataFrame:
    """The longest, each sensor's gap once. Other sensors, moments and quantities come before more of the same."""
    gaps = pd.concat([_with_names(filling).assign(track=track) for track, (_, filling) in enumerate(filled)])
    gaps = gaps.assign(follows=gaps["method"] == PHYSICS, doubt=gaps["lost"] * gaps["novelty"].fillna(1))
    gaps = gaps.sort_values("doubt", ascending=False, kind="stable")
    event = ["track", "sensor", "start"]
    gaps = gaps[gaps["follows"] == gaps.groupby(event)["follows"].transform("min")]
    # The events take turns among the quantities that each has.
    events = gaps.groupby(event, sort=False)
    gaps = gaps.assign(turn=events.ngroup() % events["quantity"].transform("size"))
    gaps = gaps.sort_values(["doubt", "signal"], ascending=[False, True], kind="stable")
    worst = gaps[gaps.groupby(event).cumcount() == gaps["turn"]]
    repeats = worst.groupby(["track", "sensor"]).cumcount() + 3 * worst.groupby(["track", "start"]).cumcount()
    return worst.iloc[np.argsort((-worst["doubt"] / (1 + repeats)).to_numpy(), kind="stable")].head(PANELS)


def _with_names(filling: Filling) -> pd.DataFrame:
    signals = [filling.recording.signals[number] for number in filling.filled_gaps["signal"].tolist()]
    return filling.filled_gaps.assign(
        sensor=[one.sensor for one in signals], quantity=[one.quantity for one in signals]
    )


def gap_panel(filling: Filling, gap: Any) -> Panel:
    """One row of `filling.gaps`, with as much again on each side."""
    recording, context = filling.recording, max(gap.length, 24)
    signal, frames = recording.signals[gap.signal], slice(max(0, gap.start - context), gap.stop + context)
    before = recording.values[frames, signal.columns]
    curves = [filling.values(field, frames)[:, signal.columns] for field in ("value", "lower", "upper")]
    where = f"{counted(gap.lost, 'frame')} from frame {gap.start}"
    caption = f"{signal.sensor}, {signal.quantity}: {where}, by {gap.method}. Grey is lost"
    labels = _short_names([recording.channels[column] for column in signal.columns])
    if gap.summed:
        before[gap.stop - 1 - frames.start] = np.nan
        caption += ", with the row that summed the gap"
    if signal.kind == "angle":  # without a jump where it wraps
        turns = encode(signal, curves[0]) - curves[0]
        before, curves = before + turns, [curve + turns for curve in curves]
    if signal.is_rotation:
        curves, labels = [_turns(encode(signal, curves[0]))], ["about x", "about y", "about z"]
        before = np.where(np.isnan(before).any(axis=1, keepdims=True), np.nan, curves[0])
        caption += "; the curves add up its turns about its own axes."
    else:
        caption += "; the bands are 90% intervals."
    if gap.unusual:
        caption += " The movement here is unlike the rest of the trial."
    time = (frames.start + np.arange(len(before))) / (recording.rate or 1)
    return Panel(caption, time, "s" if recording.rate else "frame", signal.error_unit, labels, before, *curves)


def _short_names(names: list[str]) -> list[str]:
    """As they are if short, or else only the words in which they differ."""
    words = [re.findall(r"[^\W_]+", name) for name in names]
    if len(names) > 1 and max(map(len, names)) > LONGEST_LABEL:
        names = [" ".join(word for word in own if not all(word in other for other in words)) for own in words]
    return [name[-LONGEST_LABEL:].lstrip("_") for name in names]


def _turns(unit: Floats) -> Floats:
    """The running sum of the turns from frame to frame, which passes 180° without a jump."""
    seen, turns = ~np.isnan(unit[:, 0]), np.full((len(unit), 3), np.nan)
    turns[seen] = np.cumsum(rotations.turn(np.vstack([unit[seen][:1], unit[seen][:-1]]), unit[seen]), axis=0)
    return turns
