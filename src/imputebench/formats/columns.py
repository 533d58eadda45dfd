"""What the columns of a table are, from their names and values: flags, or the axes of a signal."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from imputebench.core.arrays import Floats, lacking
from imputebench.core.signals import UNNAMED, Kind, Signal

_BREAK = "\0"  # stands between the words of a camelCase name


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{pattern})(?![^\W\d_])", re.I)


_QUANTITIES = {
    "free acceleration": _words(r"(?:free|lin(?:ear)?|user)[\W_]*acc(?:el\w*?)?"),
    "angular acceleration": _words(r"ang(?:ular)?[\W_]*acc(?:el\w*?)?"),
    "velocity increment": _words(r"dv|vel[\W_]*inc"),
    "orientation increment": _words(r"dq|ori[\W_]*inc"),
    "acceleration": _words(r"acc(?:el\w*?)?|g[\W_]+f(?:orce)?"),
    "angular velocity": _words(r"gyr\w*?|ang(?:ular)?[\W_]*(?:vel(?:ocity)?|rate|speed)|rotation[\W_]*rate|omega"),
    "magnetic field": _words(r"mag(?:net\w*?)?(?:[\W_]*field)?"),
    "orientation": _words(r"quat\w*?|euler(?:[\W_]*angles?)?|ori(?:ent\w*?)?|rot(?:ation)?|mat(?:rix)?|attitude"),
    "velocity": _words(r"vel(?:ocity)?"),
    "force": _words(r"force|grf"),
    "moment": _words(r"moment|torque"),
    "position": _words(r"pos(?:ition)?|latitude|longitude|altitude"),
}
_ANGLE_UNITS = {"deg": "deg", "degree": "deg", "degrees": "deg", "°": "deg", "rad": "rad", "radians": "rad"}
_INITIALS = {"a": "acceleration", "f": "force", "g": "angular velocity", "m": "magnetic field", "q": "orientation"}
_INITIAL = _words(r"[afgmq](?=\d*$)|^[afgmq]")
_QUANTITY_OF_UNIT = {"n": "force", "nm": "moment", "nmm": "moment", "mm": "position", "cm": "position"}
_AXES = [
    re.compile(r"\[?([0-3]\]?[\[_]?[0-3])\]?$"),
    _words(r"(roll|pitch|yaw)"),
    _words(r"([nwu])$"),
    _words(r"([wxyz])"),
    re.compile(r"(?<![^\W\d_])[agmq]([wxyz])(?![^\W\d_])", re.I),
    re.compile(r"([wxyz])\d*$", re.I),
    _words(r"([enud])$"),
    re.compile(r"(?<!\d)([0-4])\]?$"),
]
_UNIT = re.compile(r"\s*[(\[]([^()\[\]]*[^\d()\[\]][^()\[\]]*)[)\]]\s*$|[_ ](deg|rad|dps|mps2|ms2|m/s\S*)$", re.I)
_FLAG = _words(
    r"status|flags?|labels?|act|activity|class|id|subject|participant|trial|events?|trigger|trig\W*in|contacts?|"
    r"annotation|valid|date|datum|year|month|day|hour|minute|second|rssi|battery|sync|comments?|notes?|condition|clip|"
    r"sub\W*frame|session|take|run|rep(?:etition)?|recording"
)
# These are flags even beside the name of a quantity, as in `ClipCountAcc`.
_ALWAYS_FLAG = re.compile(r"status|^utc|clip[\W_]*count|accuracy|covariance", re.I)
_TRIAL = _words(r"trial|session|take|run|rep(?:etition)?|recording|subject|participant|file(?:name)?")
_CONFIDENCE = _words(r"likelihood|confidence|conf|visibility|score|probability")


def folded(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def without_unit(name: str) -> str:
    return _UNIT.sub("", name)


def is_label(name: str) -> bool:
    """Whether a name says that its column holds labels, states or parts of a date."""
    return bool(_ALWAYS_FLAG.search(name) or (_FLAG.search(_marked(name)) and not _is_measure(name)))


def names_a_trial(name: str) -> bool:
    return bool(_TRIAL.search(_marked(name)))


def is_confidence(name: str, values: Floats) -> bool:
    """Whether a column is a tracker's rating of the point before it."""
    return bool(_CONFIDENCE.search(_marked(name))) and not ((values < 0) | (values > 1)).any()


def is_flag(name: str, values: Floats) -> bool:
    """Whether a column of numbers holds labels or states: by its name, or by whole numbers that seldom change."""
    seen = values[~np.isnan(values)]
    whole = bool((seen == np.rint(seen)).all())
    steady = len(seen) >= 20 and bool(np.mean(np.diff(seen) != 0) < 0.1 or np.ptp(seen) <= 1)
    if is_label(name):
        return whole or steady or bool(re.search("second|utc|covariance", name, re.I))
    constant = np.ptp(seen) == 0 and len(seen) > len(values) / 2
    return whole and steady and not constant and not _is_measure(name)


def _is_measure(name: str) -> bool:
    return any(pattern.search(_marked(name)) for pattern in (*_QUANTITIES.values(), *_AXES[1:2], *_AXES[3:5]))


def find_signals(names: Sequence[str], rows: Floats, sensor: str = "sensor") -> list[Signal]:
    """Group the columns of [rows, columns]. `sensor` is for those whose names mention none."""
    sample = rows[:: max(1, len(rows) // 2000)]
    free, signals = list(range(len(names))), []
    for pattern in _AXES:
        groups: dict[str, dict[str, int]] = defaultdict(dict)
        stems = {}
        for column in free:
            name = _marked(without_unit(names[column]))
            if match := list(pattern.finditer(name)):
                stem = name[: match[-1].start(1)] + _BREAK + name[match[-1].end(1) :]
                key, axis = folded(stem), folded(match[-1][1])
                while axis in groups[key]:
                    key += "+"  # the same names again, for another sensor
                groups[key][axis], stems[key] = column, f"{stem} {key.count('+') + 1}" if "+" in key else stem
        for key, axes in groups.items():
            if signal := _grouped(stems[key], axes, names, rows, sample, sensor):
                signals.append(signal)
                free = [column for column in free if column not in signal.columns]
    while free:
        signals.append(_unnamed_rotation(free, names, sample) or _single(free[0], names[free[0]], rows, sensor))
        free = free[len(signals[-1].columns) :]
    return sorted((_refined(signal, names, rows) for signal in signals), key=lambda signal: min(signal.columns))


def _refined(signal: Signal, names: Sequence[str], rows: Floats) -> Signal:
    """With what its unit and its values add to its name."""
    if signal.kind != "vector":
        return signal
    if "/" not in signal.unit and signal.quantity in (UNNAMED, "magnetic field"):
        signal = replace(signal, quantity=_QUANTITY_OF_UNIT.get(folded(signal.unit), signal.quantity))
    if signal.quantity == "position":
        return replace(signal, kind="position")
    if not signal.unit and re.match(r"g[\W_]*f", names[signal.columns[0]], re.I):
        return replace(signal, unit="g")
    if signal.quantity in (UNNAMED, "orientation") and (not signal.unit or signal.unit.lower() in _ANGLE_UNITS):
        angles = rows[:, signal.columns]
        unit = _ANGLE_UNITS.get(signal.unit.lower()) or wrapping_unit(angles)
        return replace(signal, quantity="angle", unit=unit, kind="angle") if unit else signal
    return signal


def wrapping_unit(angles: Floats) -> str | None:
    """`deg` or `rad` if [rows, columns] keep within one turn, and a column leaps by a turn at its end."""
    for unit, turn in (("rad", 2 * np.pi), ("deg", 360.0)):
        if np.nanmin(angles) < -0.501 * turn or np.nanmax(angles) > 1.001 * turn:
            continue
        for column in angles.T:
            seen = np.flatnonzero(~np.isnan(column))
            steps = np.abs(np.diff(column[seen]))
            leaps = steps > turn / 2
            if leaps.any() and leaps.mean() < 0.25 and steps.max() <= 1.001 * turn:
                speeds = np.minimum(steps, turn - steps) / np.diff(seen)
                fastest = 1.5 * speeds[~leaps].max()
                if fastest < turn / 4 and speeds[leaps].max() <= fastest < (steps / np.diff(seen))[leaps].max():
                    return unit
    return None


def rotation_kind(values: Floats, tolerance: float) -> Kind | None:
    """Whether the rows of [rows, 4 or 9] are unit quaternions or rotation matrices."""
    values = values[~lacking(values) & values.any(axis=1)]
    if len(values) and values.shape[1] == 4:
        return "quaternion" if np.quantile(np.abs(np.linalg.norm(values, axis=1) - 1), 0.9) < tolerance else None
    if len(values) and values.shape[1] == 9:
        matrices = values.reshape(-1, 3, 3)
        off = np.abs(matrices @ matrices.mT - np.eye(3)).max(axis=(1, 2)) + (np.linalg.det(matrices) < 0)
        return "matrix" if np.quantile(off, 0.9) < tolerance else None
    return None


def _marked(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", _BREAK, name)


def unit_of(name: str) -> str:
    match = _UNIT.search(name)
    return (match[1] or match[2]).strip() if match else ""


def _meaning(stem: str, sensor: str, initials: bool = True) -> tuple[str, str]:
    """The sensor and the quantity that a name without its axis mentions."""
    quantity, match = next(((q, m) for q, p in _QUANTITIES.items() if (m := p.search(stem))), (UNNAMED, None))
    stem = stem.rstrip(f"{_BREAK}_ ")
    if not match and initials and (match := _INITIAL.search(stem)):
        quantity = _INITIALS[match[0].lower()]
    rest = stem[: match.start()] + stem[match.end() :] if match else stem
    if quantity.startswith("orientation"):
        rest = _words("q").sub("", rest)
    rest = re.sub(r"([_ .:-])[_ .:-]+", r"\1", re.sub(r"[\0\[\]]", "", rest)).strip("_ .:-/")
    return rest or sensor, quantity


def _grouped(
    stem: str, axes: dict[str, int], names: Sequence[str], rows: Floats, sample: Floats, sensor: str
) -> Signal | None:
    order = (
        ["roll", "pitch", "yaw"]
        if "yaw" in axes
        else list("enu")
        if {"e", "u"} <= set(axes)
        else list("nwu")
        if "u" in axes
        else sorted(axes)
    )
    columns = tuple(axes[axis] for axis in order if axis in axes)
    sensor, quantity = _meaning(stem, sensor)
    unit = unit_of(names[columns[0]])
    if kind := rotation_kind(sample[:, columns], 0.05):
        return Signal(sensor, quantity if "orientation" in quantity else "orientation", "", columns, kind)
    named = "".join(order) if len(columns) == len(order) == len(axes) else ""
    if named in ("rollpitchyaw", "xyz") and quantity in ("orientation", UNNAMED if "yaw" in axes else ""):
        unit = _angle_unit(unit, rows[:, columns])
        if not _words("rates?|speed|vel").search(stem):
            return Signal(sensor, "orientation", unit, columns, "euler" if unit in ("deg", "rad") else "vector")
    if named in ("xyz", "xy", "xz", "yz", "rollpitchyaw") or (
        quantity != UNNAMED and named in ("enu", "nwu", "den", "123", "012")
    ):
        return Signal(sensor, quantity, unit, columns)
    return None


def _angle_unit(stated: str, angles: Floats) -> str:
    """Small angles that never wrap could be in either unit, and need none to be filled."""
    if stated:
        return _ANGLE_UNITS.get(stated.lower(), stated)
    if (np.abs(angles) > 2 * np.pi + 0.01).any():
        return "deg" if not (np.abs(angles) > 7200).any() else ""
    return "rad" if any((np.abs(np.diff(a[~np.isnan(a)])) > 4).any() for a in angles.T) else ""


def _unnamed_rotation(free: list[int], names: Sequence[str], sample: Floats) -> Signal | None:
    for size in (9, 4):
        if len(free) >= size and (kind := rotation_kind(sample[:, free[:size]], 0.002)):
            return Signal(names[free[0]], "orientation", "", tuple(free[:size]), kind)
    return None


def _single(column: int, name: str, rows: Floats, sensor: str) -> Signal:
    unit, stem = unit_of(name), _marked(without_unit(name))
    owner, quantity = _meaning(stem, sensor, initials=False)
    if quantity == UNNAMED:
        owner = stem.replace(_BREAK, "") or f"column {column + 1}"
    angular = _words("angles?|heading|yaw|roll|pitch|azimuth|euler|course|bearing").search(stem) or unit in _ANGLE_UNITS
    angle_unit = _angle_unit(unit, rows[:, [column]]) if angular and quantity in (UNNAMED, "orientation") else ""
    if angle_unit in ("deg", "rad"):
        return Signal(owner, "angle", angle_unit, (column,), "angle")
    return Signal(owner, quantity, unit, (column,))
