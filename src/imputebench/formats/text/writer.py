"""Tables of text written back: the lines as they were, with lost cells and rows added in the same style."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from imputebench.formats.clocks.added_rows import readings_at
from imputebench.formats.clocks.clock import DAY
from imputebench.formats.sheet import Region
from imputebench.formats.table import Patch
from imputebench.formats.text.dialect import EMPTY, Dialect, line_end
from imputebench.formats.text.format import TextFormat
from imputebench.formats.text.reader import Section
from imputebench.formats.text.styles import NumberStyle, least_decimals
from imputebench.formats.text.times_of_day import TimeStyle

FLAG = "filled_flag"
# The line that a row came from, or None if it is added; and its cells, or None if they are as they were.
Row = tuple[int | None, list[str] | None]


def patched_lines(
    lines: Sequence[str], sections: Sequence[Section], format_: TextFormat, patches: Sequence[Patch]
) -> Iterator[tuple[int | None, str]]:
    """Each line of the new text, after the number of the line that it came from. `patches` has one for each table."""
    remaining = iter(patches)
    for section in sections:
        own = [next(remaining) for _ in section.regions]
        tables = [
            list(_RegionWriter(lines, section, one).rows(patch))
            for one, patch in zip(section.regions, own, strict=True)
        ]
        rows = tables[0] if len(tables) == 1 else list(_side_by_side(lines, section, tables))
        yield from _section_lines(
            _with_flag_name(lines, section) if own[0].flag_column else lines, section, rows, format_
        )


def _with_flag_name(lines: Sequence[str], section: Section) -> list[str]:
    """The lines, with one more cell in the row of names and in the header's rows below it."""
    layout, lines = section.layout, list(lines)
    width, name = len(layout.names), FLAG + "_again" * sum(name.startswith(FLAG) for name in layout.names)
    header = [i for i in range(section.start, section.start + layout.first) if lines[i].strip()]
    header = [i for i in header if layout.required <= len(layout.dialect.split(lines[i])) <= width + 1]

    def likeness(line: int) -> tuple[int, int]:
        pairs = zip(layout.dialect.cells(lines[line].lstrip("#/% ")), layout.names, strict=False)
        return sum(bool(cell) and own.startswith(cell) for cell, own in pairs), line

    named = max(header, key=likeness, default=len(lines))
    for line in (i for i in header if i >= named):
        cells = _padded(layout.dialect.split(lines[line]), width)[:width]
        added = _spaced(name if line == named else "", layout.dialect)
        lines[line] = layout.dialect.join([*cells, added]) + line_end(lines[line])
    return lines


def _spaced(cell: str, dialect: Dialect) -> str:
    return cell if dialect.delimiter else f" {cell}"


def _section_lines(
    lines: Sequence[str], section: Section, rows: list[Row], format_: TextFormat
) -> Iterator[tuple[int | None, str]]:
    dialect, first = section.layout.dialect, section.start + section.layout.first
    newline = line_end(lines[section.row_lines[0]]) or line_end(lines[0]) or "\n"
    placed = section.row_lines if len(section.regions) > 1 else section.row_lines[section.regions[0].rows]
    header = "".join(lines[section.start : first])
    if format_.row_count and (count := re.search(format_.row_count, header, re.I)) and int(count[1]) == len(placed):
        header = f"{header[: count.start(1)]}{len(rows)}{header[count.end(1) :]}"
        yield from enumerate(re.findall(r"[^\r\n]*(?:\r\n?|\n)", header), section.start)
    else:
        yield from enumerate(lines[section.start : first], section.start)

    # Comments, messages and blank lines stay above the row that follows them, and added rows replace empty ones.
    above = dict(zip(placed.tolist(), [first, *(placed[:-1] + 1).tolist()], strict=True))
    after_added = False
    for position, (origin, cells) in enumerate(rows):
        for number in range(above[origin], origin) if origin is not None else ():
            is_empty = dialect.is_row(lines[number]) and all(c.lower() in EMPTY for c in dialect.cells(lines[number]))
            if not (after_added and is_empty):
                yield number, lines[number]
        text = lines[origin].rstrip("\r\n") if cells is None and origin is not None else dialect.join(cells or [])
        end = line_end(lines[origin]) if origin is not None else newline
        is_last = position == len(rows) - 1 and not line_end(lines[placed[-1]])
        yield origin, text + ("" if is_last else end or newline)
        after_added = origin is None
    yield from ((i, lines[i]) for i in range(int(placed[-1]) + 1, section.stop) if i != section.cut_off)


def _side_by_side(lines: Sequence[str], section: Section, tables: list[list[Row]]) -> Iterator[Row]:
    """Tables that share their lines. A row added to one moves its later cells down, and not those beside them."""
    dialect, width = section.layout.dialect, len(section.layout.names)
    for origin, *rows in zip_longest(section.row_lines.tolist(), *tables):
        ended = [origin is None or origin > section.row_lines[region.rows[-1]] for region in section.regions]
        if all(over if row is None else row == (origin, None) for row, over in zip(rows, ended, strict=True)):
            yield origin, None
            continue
        cells = [""] * width if origin is None else _padded(dialect.split(lines[origin]), width)
        for region, row in zip(section.regions, rows, strict=True):
            own = [""] * width if row is None else row[1] or _padded(dialect.split(lines[row[0]]), width)
            for column in region.columns:
                cells[column] = own[column]
        yield origin, cells


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


class _RegionWriter:
    def __init__(self, lines: Sequence[str], section: Section, region: Region) -> None:
        self.lines, self.region, self.layout = lines, region, section.layout
        self.row_lines = section.row_lines[region.rows].tolist()
        picked = self.row_lines[:150] + self.row_lines[:: max(1, len(self.row_lines) // 150)]
        sample = list(zip(*map(self._cells, picked), strict=False))
        least = {region.channels[channel]: n for channel, n in least_decimals(region.table.recording).items()}
        dialect = self.layout.dialect
        empty = "" if dialect.delimiter.strip(" ") else "NaN" if dialect.delimiter else " NaN"
        self.styles = [NumberStyle.of(own, dialect.decimal, empty, least.get(i, 0)) for i, own in enumerate(sample)]
        dated = [clock.columns[0] for clock in region.clocks if clock.known_modulus == DAY]
        self.time_styles = {column: TimeStyle(sample[column]) for column in dated}

    def _cells(self, line: int) -> list[str]:
        return _padded(self.layout.dialect.split(self.lines[line]), len(self.layout.names))

    def rows(self, patch: Patch) -> Iterator[Row]:
        """In the order of time, without exact copies."""
        timeline = self.region.table.timeline
        rows, frames = patch.output_rows(timeline)
        readings = zip(*(readings_at(clock, timeline, frames[rows < 0]) for clock in self.region.clocks), strict=True)
        present, previous = np.flatnonzero(rows >= 0), -1
        for position, (row, frame) in enumerate(zip(rows.tolist(), frames.tolist(), strict=True)):
            values = patch.at(frame) if frame != previous else {}
            if row < 0:
                after = np.searchsorted(present, position)
                neighbours = [self._cells(self.row_lines[one]) for one in rows[present[after - 1 : after + 1]]]
                line, cells = None, self._with_values(self._added_row(neighbours, next(readings)), values)
            else:
                line = self.row_lines[row]
                cells = self._with_values(self._cells(line), values) if values or patch.flag_column else []
            if patch.flag_column:
                cells[len(self.layout.names) :] = [_spaced(f"{bool(patch.at(frame)):d}", self.layout.dialect)]
            yield line, cells or None
            previous = frame

    def _with_values(self, cells: list[str], values: dict[int, float]) -> list[str]:
        for channel, value in values.items():
            column = self.region.channels[channel]
            cells[column] = self.styles[column].write(value)
        return cells

    def _added_row(self, neighbours: list[list[str]], readings: Sequence[float]) -> list[str]:
        """A row with its clocks, and the cells that it carries over from the row before."""
        cells = [style.empty for style in self.styles]
        for column in (*self.region.carried, *range(self.layout.required, len(cells))):
            cells[column] = neighbours[0][column]
        for clock, reading in zip(self.region.clocks, readings, strict=True):
            for column, value in clock.cells(reading).items() if not np.isnan(reading) else ():
                if column in self.time_styles:
                    cells[column] = self.time_styles[column].write(value, [row[column] for row in neighbours]) or ""
                else:
                    cells[column] = self.styles[column].write(value)
        return cells
