"""Which program wrote a table of text, and what its header says."""

import re
from pathlib import Path

from imputebench.formats import mvn
from imputebench.formats.columns import folded

MT_MANAGER, DOT, MVN_CSV, PLAIN = "mt_manager", "dot", "mvn_csv", "csv"
UNITS = {
    "acceleration": "m/s²",
    "free acceleration": "m/s²",
    "angular velocity": "rad/s",
    "magnetic field": "a.u.",
    "velocity increment": "m/s",
    "velocity": "m/s",
}
DEVICE_SUFFIX = re.compile(r"[_-]((?=\w*\d)[0-9A-F]{8})$", re.I)
_RATE = re.compile(
    r"(?:(?:update|sampl\w*|output|frame)[ _]?(?:rate|freq\w*)|^\W*(?:rate|frequency|fs))"
    r"(?:[ _(\[]*hz)?[^\w\n]*(\d{1,6}(?:[.,]\d+)?) ?(k?)",
    re.I | re.M,
)


def exporter(path: Path, head: str) -> str:
    """The format of a text file, from its name and the text up to its first rows."""
    head = head.lower()
    counted = re.search(r"packet ?counter|sample ?time ?fine", head)
    if re.search(r"^\W?//", head.replace("\r", "\n"), re.M) and (counted or re.search(r"\bcounter\b", head)):
        return MT_MANAGER
    if counted and re.search(r"quat.q0|mat\[|roll|utc.nano", head):
        return MT_MANAGER
    if re.search(r"sample ?time ?fine", head):
        dot = re.search(r"devicetag|sep=|quat.w|euler.x|dq.w|dv\[", head)
        return DOT if dot or path.suffix.lower() == ".csv" else MT_MANAGER
    if counted and DEVICE_SUFFIX.search(path.stem):
        return MT_MANAGER
    return MVN_CSV if mvn.titled(path.stem) and re.search(r"\bframe\b", head) else PLAIN


def stated_rate(text: str) -> float | None:
    match = _RATE.search(text.replace("\r", "\n"))
    return float(match[1].replace(",", ".")) * (1000 if match[2] else 1) or None if match else None


def sensor_name(path: Path, preamble: str) -> str:
    """The name of the sensor in a file that holds only one."""
    stated = re.search(r'device ?(?:tag|id)"?:?[",;\t ]+([^,;\t\r\n"]+)', preamble, re.I)
    named = stated or DEVICE_SUFFIX.search(path.stem) or re.match(r"(.+?)_\d{8}_\d{6}", path.stem)
    return named[1].strip() if named else path.stem


def is_unsynchronised(preamble: str) -> bool:
    return bool(re.search(r"syncstatus\W+(?:un|not)", preamble, re.I))


def general_information(path: Path) -> Path | None:
    """The file that states the frame rate of an MVN CSV export."""
    trial = titled[0] if (titled := mvn.titled(path.stem)) else ""
    found = {
        folded(other.stem).replace(mvn.GENERAL_INFORMATION, ""): other
        for other in sorted(path.parent.iterdir())
        if mvn.GENERAL_INFORMATION in folded(other.stem) and other.is_file()
    }
    return found.get(trial) or found.get("")
