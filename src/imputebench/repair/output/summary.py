"""What the repair of a sensor trial did, as data."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from imputebench.core.errors import listed
from imputebench.core.signals import UNNAMED
from imputebench.formats.trial import Trial
from imputebench.repair.diagnosis.facts import Facts, describe_trial
from imputebench.repair.filling.methods import PLAIN
from imputebench.repair.filling.recordings import Filling
from imputebench.repair.filling.statuses import FILLED
from imputebench.repair.output.lists import Filled


def summarise(trial: Trial, filled: Filled, fill_suspect: bool, empty_rows: bool) -> Facts:
    """The trial's facts, and those of its repair."""
    fillings = [filling for _, filling in filled]
    gaps = pd.concat([_by_sensor(filling, trial.format.loses_whole_frames) for filling in fillings])
    done, left = gaps[gaps["status"] == FILLED], gaps[gaps["status"] != FILLED]
    facts = describe_trial(trial, [filling.suspects for filling in fillings])
    notes = facts["notes"] + [note for filling in fillings for note in filling.notes]
    added = absent = replaced = 0
    for track, filling in filled:
        were = filling.recording.values[filling.cells["frame"], filling.cells["column"]]
        replaced += int(np.count_nonzero(~np.isnan(were)))
        for part in track.parts:
            timeline, patch, placeholders = part.table.timeline, filling.patch(part), part.table.placeholders
            added += len(np.setdiff1d(patch.frames, timeline.frames))
            absent += len(timeline) - len(np.unique(timeline.frames))
            width = len(part.table.recording.channels)
            cells_held = placeholders.frames * width + placeholders.columns
            replaced += int(np.isin(cells_held, patch.frames * width + patch.columns).sum())
    if added < absent and len(trial.files) > 1 and not empty_rows:
        notes.append(
            "Some files still lack rows, so a program that joins them by row, as OpenSim does, misaligns them. "
            "--empty-rows keeps them aligned."
        )
    values = sum(
        len(one.recording.values[s.frames]) * len(s.columns) for one in fillings for s in one.recording.signals
    )
    cells = sum(len(filling.cells) for filling in fillings)
    return facts | {
        "limit_frames": fillings[0].limit,
        "filled_gaps": len(done),
        "filled_values": cells,
        "filled_share": cells / max(values, 1),
        "added_rows": added,
        "replaced_values": replaced,
        "suspect_filled": fill_suspect,
        "longest_filled": int(done["lost"].max()) if len(done) else 0,
        "left": [
            {"sensor": gap.sensor, "first_frame": gap.start, "frames": gap.lost, "status": gap.status}
            for gap in left.itertuples()
        ],
        "empty_rows": absent - added if empty_rows else 0,
        "summed_rows": int(done["summed"].sum()),
        "summed_values": sum(
            int(np.bitwise_count(one.filled_gaps.query("summed")["axes"].to_numpy()).sum()) for one in fillings
        ),
        "summed_rows_left": int(left["summed"].sum()),
        "unusual": [
            {"sensor": gap.sensor, "first_frame": gap.start, "frames": gap.lost, "novelty": round(gap.novelty, 1)}
            for gap in done[done["unusual"]].sort_values("lost", ascending=False, kind="stable").itertuples()
        ],
        "orientation_error_deg": round(float(done["drift"].max()), 2) if done["drift"].notna().any() else None,
        "expected": [row for filling in fillings for row in expected_errors(filling)],
        "notes": notes,
    }


def _by_sensor(filling: Filling, whole_frames: bool) -> pd.DataFrame:
    """A sensor's signals that were lost together are one gap; with `whole_frames`, so are all the sensors'."""
    sensors = [filling.recording.signals[signal].sensor for signal in filling.gaps["signal"]]
    worst = dict.fromkeys(("summed", "novelty", "unusual", "drift"), "max")
    gaps = filling.gaps.assign(sensor=sensors).groupby(["start", "lost", "status", "sensor"], as_index=False).agg(worst)
    if not whole_frames:
        return gaps
    together = gaps.groupby(["start", "lost", "status"], as_index=False)
    return together.agg(worst | {"sensor": lambda names: listed(list(names), 3)})


def expected_errors(filling: Filling) -> Iterator[Facts]:
    """For each quantity: the RMSE over its filled values, and the best plain method's; None where it is unknown.

    Channels that say neither what they are nor their unit are never pooled.
    """
    names = [
        (signal.sensor if signal.quantity == UNNAMED else signal.quantity, filling.error_unit(number))
        for number, signal in enumerate(filling.recording.signals)
    ]
    gaps = filling.filled_gaps.sort_values("signal", kind="stable")
    for first, own in gaps.groupby(np.array([names.index(name) for name in names], int)[gaps["signal"]]):
        known = own.dropna(subset=["rmse"])
        share = float(known["cells"].sum() / own["cells"].sum())
        errors = {
            name: float(np.sqrt(np.average(known[name] ** 2, weights=known["cells"]))) if share >= 0.5 else None
            for name in ("rmse", *(f"{plain}_rmse" for plain in PLAIN))
        }
        best = min(PLAIN, key=lambda plain: errors[f"{plain}_rmse"] or 0) if share >= 0.5 else None
        lengths = own.groupby("method")["lost"].agg(["min", "max"]).sort_values("min")
        yield {
            "quantity": names[first][0],
            "unit": names[first][1],
            "rmse": errors["rmse"],
            "spline_rmse": errors["spline_rmse"],
            "plain_method": best,
            "plain_rmse": errors.get(f"{best}_rmse"),
            "estimated_share": share,
            "edge_share": float(np.average(own["edge"], weights=own["cells"])),
            "methods": {name: [int(low), int(high)] for name, (low, high) in lengths.iterrows()},
        }
