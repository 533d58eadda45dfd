"""What a repair did, as lines for the terminal and as a paragraph for a paper."""

import re
from importlib.metadata import version
from pathlib import Path

from imputebench.core.errors import counted, listed
from imputebench.repair.diagnosis.facts import Facts
from imputebench.repair.diagnosis.motion_text import cleaning_lines
from imputebench.repair.diagnosis.text import headline, suspect_counts
from imputebench.repair.filling.markers import VOUCHED_ERROR, VOUCHED_PEAK
from imputebench.repair.filling.methods import ADAPTIVE, LINEAR, MARKER_IMPUTER, MEAN, PHYSICS, SPLINE
from imputebench.repair.filling.statuses import BROKEN, NO_DATA, OUT_OF_RANGE, TOO_LONG, UNSURE
from imputebench.repair.output.overview import outcome

MOST_QUANTITIES, MOST_NOTES = 6, 4  # on the terminal
_GRAVE = re.compile("cannot be told|Conflict|cut off|misaligns|placeholder|are gaps|merged|out of order")
PLAIN_NAMES = {LINEAR: "linear interpolation", SPLINE: "a cubic spline", MEAN: "the mean"}
_METHODS = PLAIN_NAMES | {
    SPLINE: "a natural cubic spline",
    ADAPTIVE: "the adaptive imputer, which predicts a lost sensor from the other sensors and from similar stretches "
    "of the same recording",
    MARKER_IMPUTER: "the marker imputer, a Gaussian-process regression of a marker on those that move with it",
}


def as_text(facts: Facts) -> str:
    outputs, lists = facts["outputs"], " and ".join(Path(name).name for name in facts["lists"])
    written = outputs[0] if len(outputs) == 1 else f"{len(outputs)} files in {Path(outputs[0]).parent}"
    notes = [f"Note: {note}" for note in sorted(facts["notes"], key=lambda note: not _GRAVE.search(note))]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES - 1 :] = [f"The page has {len(notes) + 1 - MOST_NOTES} more notes."]
    return "\n".join(
        [headline(facts), *outcome_lines(facts), *notes, f"Wrote {written}. See {facts['page']}, and {lists}."]
    )


def outcome_lines(facts: Facts) -> list[str]:
    lines = cleaning_lines(facts) if facts["format"] == "bvh" else _filling_lines(facts)
    longest = max(
        [facts.get("longest_filled", 0), *(gap["frames"] for gap in facts["left"] if gap["status"] == UNSURE)]
    )
    reasons = {
        TOO_LONG: f"of over {counted(facts['limit_frames'], 'frame')} unfilled (--max-gap raises the limit)",
        BROKEN: "unfilled, at a pause or a reset of the clock",
        NO_DATA: "unfilled, with no data nearby",
        UNSURE: f"unfilled, with an expected RMSE over {VOUCHED_ERROR:g} mm, or over {VOUCHED_PEAK:g} mm in places "
        f"(--max-gap {longest} fills them too)",
        OUT_OF_RANGE: "unfilled, where the marker is further out than the file's integers reach",
    }
    for status, reason in reasons.items():
        if left := [gap for gap in facts["left"] if gap["status"] == status]:
            where = list(map(_place, left))
            lines.append(f"Left {counted(len(left), 'gap')} {reason}: {listed(where, 4)}.")
    if facts.get("summed_rows_left"):
        lines.append(
            f"After {counted(facts['summed_rows_left'], 'unfilled gap')}, the next row sums it and is no sample."
        )
    if facts.get("empty_rows"):
        lines.append(f"Added {counted(facts['empty_rows'], 'empty row')}.")
    if facts.get("suspect"):
        fate = "taken as lost" if facts["suspect_filled"] else "and kept (--fill-suspect fills them)"
        lines.append(f"Suspect, {fate}: {suspect_counts(facts)}.")
    return lines


def _filling_lines(facts: Facts) -> list[str]:
    if not facts["filled_gaps"]:
        return [] if facts["left"] else ["No gap was found, so no value was filled."]
    changes = [f"{facts['filled_share']:.1%} of the values"]
    if facts["added_rows"]:
        changes.append(f"{counted(facts['added_rows'], 'row')} added")
    if facts["replaced_values"]:
        changes.append(f"{counted(facts['replaced_values'], 'number')} in the file replaced")
    gaps, longest = counted(facts["filled_gaps"], "gap"), counted(facts["longest_filled"], "frame")
    # What follows from other quantities comes last.
    expected = sorted(facts["expected"], key=lambda row: list(row["methods"]) == [PHYSICS])
    lines = [f"  {row['quantity']}: {_error(row)}" for row in expected]
    if len(lines) > MOST_QUANTITIES:
        lines[MOST_QUANTITIES - 1 :] = [f"  and {len(lines) + 1 - MOST_QUANTITIES} more, which are on the page"]
    if facts["summed_rows"]:
        lines.append(
            f"After {counted(facts['summed_rows'], 'gap')}, the next row held the gap's total. "
            "That was shared out over the gap and the row, which changes the row."
        )
    if (degrees := facts["orientation_error_deg"]) is not None:
        error = f"about {degrees:.2g}°" if degrees >= 0.1 else "under 0.1°"
        lines.append(f"The worst gap leaves an error of {error} in an orientation integrated from the gyroscope.")
    if facts["unusual"]:
        verb = "lies" if len(facts["unusual"]) == 1 else "lie"
        lines.append(
            f"{counted(len(facts['unusual']), 'gap')} {verb} in unusual movement, and so less certain: "
            f"{listed(list(map(_place, facts['unusual'])), 2)}."
        )
    return [f"Filled {gaps} of up to {longest} ({', '.join(changes)}).", *lines]


def _place(gap: Facts) -> str:
    return f"{gap['sensor']} from frame {gap['first_frame']} for {counted(gap['frames'], 'frame')}"


def as_line(facts: Facts) -> str:
    """One trial of a study."""
    line = f"{facts['trial']}: {outcome(facts)}"
    if facts.get("filled_gaps"):
        line += f"; filled {counted(facts['filled_gaps'], 'gap')} of up to {counted(facts['longest_filled'], 'frame')}"
    if facts.get("replaced_values"):
        line += f"; replaced {counted(facts['replaced_values'], 'number')} in the file"
    if facts["left"]:
        line += f"; left {counted(len(facts['left']), 'gap')}"
    if facts.get("suspect_frames") and not facts["suspect_filled"]:
        line += f"; kept suspect values in {counted(facts['suspect_frames'], 'frame')}"
    if facts.get("verdict") == "cannot tell":
        line += "; no clock shows whether rows were lost"
    return f"{line} (done before)" if "done_before" in facts else line


def method_ranges(row: Facts) -> str:
    return ", ".join(
        f"{name} for gaps of {low} to {high}" if high > low else f"{name} for gaps of {low}"
        for name, (low, high) in row["methods"].items()
    )


def plain_name(row: Facts) -> str:
    """The best plain method. Gaps at the trial's ends, which nobody would interpolate, may make most of its error."""
    name = PLAIN_NAMES[row["plain_method"]]
    if row["edge_share"] < 0.01 or row["plain_method"] == MEAN:
        return name
    return f"{name}, which cannot follow the {row['edge_share']:.0%} of these values that lie at the trial's ends"


def _error(row: Facts) -> str:
    if row["rmse"] is None:
        return "the error cannot be estimated, for too little of the recording is intact"
    text = f"expected RMSE {row['rmse']:.3g} {row['unit'] or 'in the file’s units'} by {' and '.join(row['methods'])}"
    if list(row["methods"]) != [row["plain_method"]]:
        text += f", against {row['plain_rmse']:.3g} for {plain_name(row)}"
    return f"{text} (for {row['estimated_share']:.0%} of the values)" if row["estimated_share"] < 0.9 else text


def methods_paragraph(facts: Facts) -> str:
    tool = f"imputebench {version('imputebench')}"
    ending = f" {counted(len(facts['left']), 'gap')} remained unfilled." if facts["left"] else ""
    if facts["verdict"] == "cannot tell":
        ending += " The file's clock could not show whether rows were lost."
    if not facts["filled_gaps"]:
        return f"The recording was checked for lost samples with {tool}, and no value was filled.{ending}"
    longest = counted(facts["longest_filled"], "frame")
    if facts["rate_hz"] and len(facts["clocks"]) == 1:
        longest += f", or {facts['longest_filled'] / facts['rate_hz']:.2g} s at {facts['rate_hz']:g} Hz"
    used = dict.fromkeys(
        _METHODS.get(name, f"the model {name}")
        for row in facts["expected"]
        for name in row["methods"]
        if name != PHYSICS
    ) or ["the sensor's other quantities"]
    text = (
        f"Lost samples ({counted(facts['filled_gaps'], 'gap')} of up to {longest}; {facts['filled_share']:.1%} of all "
        f"values) were filled with {tool}, by {', or by '.join(used)}."
    )
    if any(PHYSICS in row["methods"] for row in facts["expected"]):
        text += " Each sensor's quantities were made to agree, by the relations that its intact samples showed."
    if any("orientation" in row["quantity"] for row in facts["expected"]):
        text += " Orientations were filled as rotations."
    if known := [row for row in facts["expected"] if row["rmse"] is not None]:
        errors = listed([f"{row['rmse']:.2g} {row['unit'] or 'units'} for {row['quantity']}" for row in known], 12)
        text += f" Copies of the gaps on intact parts of the same recording gave an expected RMS error of {errors}."
    if unknown := [row["quantity"] for row in facts["expected"] if row["rmse"] is None]:
        text += f" Too little was intact to estimate the error of {listed(unknown)}."
    if facts["summed_rows"]:
        text += (
            f" After {counted(facts['summed_rows'], 'gap')}, the next row held the sensor's total over the gap; that "
            "total was shared out over the gap and the row."
        )
    if lost := facts["replaced_values"] - facts["summed_values"]:
        kind = "placeholder or suspect value" if facts["suspect_filled"] else "placeholder value"
        text += f" {counted(lost, kind)} counted as lost."
    return (
        f"{text} {'No other sample was' if facts['replaced_values'] else 'Observed samples were not'} altered.{ending}"
    )
