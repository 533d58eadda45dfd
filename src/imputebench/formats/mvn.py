"""The quantities that Xsens MVN exports, under their names in MVNX and in workbooks and CSV files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from imputebench.formats.columns import folded
from imputebench.formats.trial import Kind, Signal

GENERAL_INFORMATION = "generalinformation"


@dataclass(frozen=True)
class Quantity:
    """`owners` is the MVNX element that lists what it is measured on."""

    tag: str
    title: str
    owners: str
    name: str
    unit: str
    kind: Kind = "vector"
    order: str = "ZYX"

    @property
    def axes(self) -> Sequence[str]:
        return ("q0", "q1", "q2", "q3") if self.kind == "quaternion" else "xyz"

    def signal(self, owner: str, columns: Sequence[int]) -> Signal:
        kind = self.kind if len(columns) == len(self.axes) else "vector"
        return Signal(owner, self.name, self.unit, tuple(columns), kind, self.order, derived=self.owners != "sensor")


_ERGONOMIC = "ergonomicJointAngle"
QUANTITIES = [
    Quantity("sensorFreeAcceleration", "Sensor Free Acceleration", "sensor", "free acceleration", "m/s²"),
    Quantity("sensorAcceleration", "Sensor Acceleration", "sensor", "acceleration", "m/s²"),
    Quantity("acceleration", "Segment Acceleration", "segment", "segment acceleration", "m/s²"),
    Quantity("sensorAngularVelocity", "Sensor Angular Velocity", "sensor", "angular velocity", "rad/s"),
    Quantity("sensorMagneticField", "Sensor Magnetic Field", "sensor", "magnetic field", "a.u."),
    Quantity("sensorOrientation", "Sensor Orientation - Quat", "sensor", "orientation", "", "quaternion"),
    Quantity("", "Sensor Orientation - Euler", "sensor", "orientation (Euler)", "deg", "euler"),
    Quantity("orientation", "Segment Orientation - Quat", "segment", "segment orientation", "", "quaternion"),
    Quantity("", "Segment Orientation - Euler", "segment", "segment orientation (Euler)", "deg", "euler"),
    Quantity("position", "Segment Position", "segment", "segment position", "m"),
    Quantity("velocity", "Segment Velocity", "segment", "segment velocity", "m/s"),
    Quantity("angularVelocity", "Segment Angular Velocity", "segment", "segment angular velocity", "rad/s"),
    Quantity(
        "angularAcceleration",
        "Segment Angular Acceleration",
        "segment",
        "segment angular acceleration",
        "rad/s²",
    ),
    Quantity("jointAngleErgo", "Ergonomic Joint Angles ZXY", _ERGONOMIC, "ergonomic angle", "deg", "euler", "ZXY"),
    Quantity(
        "jointAngleErgoXZY",
        "Ergonomic Joint Angles XZY",
        _ERGONOMIC,
        "ergonomic angle (XZY)",
        "deg",
        "euler",
        "XZY",
    ),
    Quantity("jointAngle", "Joint Angles ZXY", "joint", "joint angle", "deg", "euler", "ZXY"),
    Quantity("jointAngleXZY", "Joint Angles XZY", "joint", "joint angle (XZY)", "deg", "euler", "XZY"),
    Quantity("centerOfMass", "Center of Mass", "", "centre of mass", ""),
]
for _side in ("Left", "Right"):
    QUANTITIES += [
        Quantity(f"orientationFingers{_side}", "", "", "finger orientation", "", "quaternion"),
        Quantity(f"positionFingers{_side}", "", "", "finger position", "m"),
        Quantity(f"jointAngleFingers{_side}", "", "", "finger angle", "deg", "euler", "ZXY"),
    ]


def titled(name: str) -> tuple[str, Quantity] | None:
    """The quantity that a sheet's or file's name mentions, and the rest of that name."""
    for quantity in QUANTITIES:
        if quantity.title and folded(quantity.title) in folded(name):
            return folded(name).replace(folded(quantity.title), ""), quantity
    return None


def sheet_signals(quantity: Quantity, names: Sequence[str]) -> list[Signal]:
    """Signals from columns such as `Right Upper Leg x`, `RightUpperLeg_q0` and `Right Knee Flexion/Extension`."""
    owners: dict[str, list[tuple[int, int]]] = {}
    for column in range(len(names)):
        joint = re.fullmatch(r"(.+?) (?:(?:Lateral|Axial|Ulnar) .*|\w+/\w+(?: Rotation)?)", names[column], re.I)
        axis = re.fullmatch(r"(.+?)[ _]*(?:q([0-3])|([xyz]))", names[column], re.I)
        if joint and quantity.kind == "euler":
            text = names[column].lower()
            owner, rank = (
                joint[1],
                2 if "flexion" in text else 1 if re.search("axial|rotation|pronation", text) else 0,
            )
        elif axis:
            owner, rank = axis[1], int(axis[2] or "xyz".index(axis[3].lower()))
        else:
            owner, rank = names[column], 0
        owners.setdefault(re.sub(r"\s", "", owner), []).append((rank, column))
    return [quantity.signal(owner, [column for _, column in sorted(ranked)]) for owner, ranked in owners.items()]
