"""Read MVNX 3 and 4, a frame at a time; and write a recording as a new MVNX."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from xml.etree.ElementTree import Element
from xml.sax.saxutils import quoteattr

import numpy as np

from imputebench.core.arrays import Floats
from imputebench.core.atomic import atomic_path
from imputebench.core.errors import InputError
from imputebench.core.recording import Recording
from imputebench.formats.clocks.clock import ROWS, Clock, Timing
from imputebench.formats.clocks.timeline import Rows, place_rows
from imputebench.formats.format import Format, SensorFile
from imputebench.formats.table import MAX_VALUE, Table
from imputebench.formats.xsens import mvn
from imputebench.formats.xsens.mvnx_frames import INDEX, TIME, Frames, rewrite

_BATCH = 64
_SIMULATED = "Simulated by imputebench"


class Mvnx(Format):
    name, title, suffixes = "mvnx", "MVNX", (".mvnx",)
    loses_whole_frames = True

    def recognises(self, path: Path, head: str) -> bool:
        return bool(re.match(r"\s*<[?!\w]", head)) or super().recognises(path, head)

    def read(self, path: Path, timing: Timing, first_of: Sequence[str] = ()) -> SensorFile:
        return _read(self, path, timing, first_of)


def _read(format_: Format, path: Path, timing: Timing, first_of: Sequence[str]) -> SensorFile:
    frames = Frames.of(path)
    stream = frames.normal()
    opening = list(islice(stream, _BATCH))
    if not opening:
        frames.document()
        raise InputError(f'{path} has no frames of type="normal", only calibration poses. Export the trial again.')
    held = [q for q in mvn.QUANTITIES if q.tag and any(frames.texts(opening, q.tag))]
    if not held:
        raise InputError(f"{path} holds no known quantity. In MVN's exporter, tick Sensor Free Acceleration.")
    wanted = [q for name in first_of for q in held if q.name == name][:1] or held
    readers = [_Numbers(path, quantity) for quantity in wanted]
    indices: list[float] = []
    times: list[float] = []
    batches = []
    for batch in chain([opening], iter(lambda: list(islice(stream, _BATCH)), [])):
        batches.append(np.hstack([one.parse(frames.texts(batch, one.quantity.tag), len(indices)) for one in readers]))
        heads = [frame[: frame.find(b">")] for frame in batch]
        indices += _attribute(path, heads, INDEX)
        if np.isnan(indices[0]):
            times += _attribute(path, heads, TIME)

    document, rows = frames.document(), np.concatenate(batches)
    del batches
    clock = Clock("time", np.array(times), seconds=1e-3) if times else Clock("index", np.array(indices), counts=True)
    if timing.clock not in (None, ROWS, clock.name):
        raise InputError(f"{path} has no clock named {timing.clock}. Give --clock {clock.name}, or `rows`.")
    clocks = [] if np.isnan(clock.readings).all() else [clock]
    timeline = place_rows(Rows(rows, clocks, lambda row: f"{path}, frame {row + 1}"), _rate(document), timing)
    channels, signals, spans = list[str](), [], {}
    for reader in readers:
        quantity, first = reader.quantity, len(channels)
        for owner in _owners(path, document, quantity, reader.width):
            signals.append(quantity.signal(owner, range(len(channels), len(channels) + len(quantity.axes))))
            channels += [f"{quantity.tag} {owner} {axis}" for axis in quantity.axes]
        spans[quantity.tag] = range(first, len(channels))
    table = Table.from_rows(channels, rows, signals, timeline)
    simulated = document.findtext("comment") == _SIMULATED
    return SensorFile(path, format_, [table], partial(rewrite, frames, spans, table), simulated=simulated)


@dataclass
class _Numbers:
    """Parses one quantity's numbers, a batch of frames at a time."""

    path: Path
    quantity: mvn.Quantity
    width: int = 0

    def parse(self, texts: list[bytes], before: int) -> Floats:
        self.width = self.width or len(next(filter(None, texts)).split())
        absent = b"nan " * self.width
        try:
            rows = np.loadtxt([text or absent for text in texts], comments=None, ndmin=2)
        except ValueError:
            rows = np.empty(0)
        if rows.shape != (len(texts), self.width) or (np.abs(rows) > MAX_VALUE).any():
            rows = np.array([self._checked(text or absent, before + i) for i, text in enumerate(texts)])
        return rows

    def _checked(self, text: bytes, frame: int) -> list[float]:
        try:
            row = [float(word) for word in text.replace(b",", b".").split()]
        except ValueError:
            row = []
        if len(row) != self.width or (np.abs(row) > MAX_VALUE).any():
            raise InputError(
                f"{self.path}, frame {frame + 1}: <{self.quantity.tag}> does not hold {self.width} numbers, as the "
                "first frame's does. Export the file again."
            )
        return row


def _attribute(path: Path, heads: list[bytes], pattern: re.Pattern[bytes]) -> Iterator[float]:
    for head in heads:
        text = match[1] if (match := pattern.search(head)) else b""
        if text and not (text.removeprefix(b"-").isdigit() and len(text) < 19):
            raise InputError(f"{path}: {head[:100].decode('ascii', 'replace')}> is damaged. Export the file again.")
        yield float(text or "nan")


def _rate(document: Element) -> float | None:
    text = next((subject.get("frameRate", "") for subject in document.iter("subject")), "")
    return float(text) if re.fullmatch(r"\d{1,6}(\.\d+)?", text) else None


def _owners(path: Path, document: Element, quantity: mvn.Quantity, width: int) -> list[str]:
    """The sensors, segments or joints, in the order of their numbers."""
    count, extra = divmod(width, len(quantity.axes))
    # Fingers have <segment> and <joint> elements too, so only those of the quantity's own list count.
    listing = document.find(f"subject/{quantity.owners}") if quantity.owners else None
    elements = [] if listing is None else listing.findall("*[@label]")
    if all(element.get("id", "").isdecimal() for element in elements):
        elements.sort(key=lambda element: float(element.get("id", "")))
    labels = [element.get("label", "") for element in elements]
    if len(labels) != count and quantity.owners not in ("sensors", "segments"):
        labels = [f"{quantity.tag}{i + 1}" for i in range(count)]
    if extra or len(labels) != count:
        raise InputError(
            f"{path} lists {len(labels)} {quantity.owners or 'items'}, but <{quantity.tag}> holds {width} numbers "
            f"a frame, not {len(quantity.axes)} for each. Export the file again."
        )
    return labels


def write_mvnx(recording: Recording, path: str | Path, *, gravity: bool = False, simulated: bool = False) -> None:
    """Write a recording of three-axis accelerations in m/s² as a new MVNX 4 file. Wholly lost frames are left out."""
    if not recording.rate or any(len(columns) != 3 for columns in recording.groups.values()):
        raise InputError(f"{recording.name}: MVNX needs a rate, and three axes for each sensor. Give it both.")
    tag = "sensorAcceleration" if gravity else "sensorFreeAcceleration"
    values = recording.values[:, [column for columns in recording.groups.values() for column in columns]]
    sensors = "".join(f"\t\t\t<sensor label={quoteattr(sensor)}/>\n" for sensor in recording.groups)
    numbers = " ".join(["%.6f"] * values.shape[1])
    with atomic_path(Path(path)) as partial, partial.open("w", encoding="utf-8") as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n<mvnx xmlns="http://www.xsens.com/mvn/mvnx" version="4">\n'
            f"\t<comment>{_SIMULATED if simulated else ''}</comment>\n"
            f'\t<subject label={quoteattr(recording.subject)} frameRate="{recording.rate:g}">\n'
            f'\t\t<sensors>\n{sensors}\t\t</sensors>\n\t\t<frames sensorCount="{len(recording.groups)}">\n'
        )
        for index in np.flatnonzero(~np.isnan(values).all(axis=1)).tolist():
            file.write(
                f'\t\t\t<frame time="{round(1000 * index / recording.rate)}" index="{index}" type="normal">\n'
                f"\t\t\t\t<{tag}>{numbers % tuple(values[index].tolist())}</{tag}>\n\t\t\t</frame>\n"
            )
        file.write("\t\t</frames>\n\t</subject>\n</mvnx>\n")
