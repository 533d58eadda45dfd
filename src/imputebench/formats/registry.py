"""The formats, and which of them a file is in."""

import re
from pathlib import Path

from imputebench.core.errors import InputError
from imputebench.formats.bvh import Bvh
from imputebench.formats.decoding import decode
from imputebench.formats.devices import actigraph, delsys, empatica, opensim, ros
from imputebench.formats.format import Format
from imputebench.formats.markers import c3d, deeplabcut, motive, qualisys, trc, vicon
from imputebench.formats.text.format import TextFormat
from imputebench.formats.workbook.format import Workbook
from imputebench.formats.xsens import binary, mvn_sheets, mvnx, sensor_text

# A file is in the first format that recognises it.
BINARY_FORMATS: tuple[Format, ...] = (c3d.C3d(), binary.XsensBinary(), mvn_sheets.MvnWorkbook(), Workbook())
TEXT_FORMATS: tuple[Format, ...] = (
    Bvh(),
    mvnx.Mvnx(),
    sensor_text.MtManager(),
    sensor_text.Dot(),
    mvn_sheets.MvnCsv(),
    trc.Trc(),
    vicon.Vicon(),
    motive.Motive(),
    qualisys.Qualisys(),
    deeplabcut.DeepLabCut(),
    opensim.OpenSimStorage(),
    actigraph.ActiGraph(),
    empatica.Empatica(),
    delsys.Delsys(),
    ros.Ros(),
    TextFormat(),
)
FORMATS = BINARY_FORMATS + TEXT_FORMATS
SUPPORTED = (
    "The formats are BVH, C3D, MVNX, workbooks (.xlsx), and tables of numbers as text, such as CSV, TRC and STO."
)
_HEAD = 1 << 14  # bytes


def format_of(path: Path) -> Format:
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is no file. Check the path.")
    with path.open("rb") as file:
        content = file.read(_HEAD)
    head = decode(content, path, errors="replace")[0].replace("\r\n", "\n").replace("\r", "\n")
    if not head.strip() and len(content) < _HEAD:
        raise InputError(f"{path} is empty. Copy or export it again.")
    is_binary = len(re.findall(r"[\0-\x08\x0e-\x19]", head)) > 1 + len(head) / 50
    for format_ in BINARY_FORMATS if is_binary else FORMATS:
        if format_.recognises(path, head):
            return format_
    raise InputError(f"{path} is binary, or UTF-16 without a byte-order mark. Save or export it again. {SUPPORTED}")


def suffix_kinds(path: Path) -> set[str]:
    """What a file of this name is expected to hold: a plain table, or one other format. Empty for an unknown suffix."""
    return {one.suffixes[0] for one in FORMATS if path.suffix.lower() in one.suffixes}
