"""Units of length, acceleration and angular velocity, as files spell them."""

import math
import re

METRES_A_SECOND_SQUARED = "m/s²"
GRAVITY = 9.80665  # m/s²
MILLIMETRES = {"mm": 1.0, "cm": 10.0, "dm": 100.0, "m": 1000.0, "in": 25.4} | {
    prefix + metre: size
    for prefix, size in (("milli", 1.0), ("centi", 10.0), ("", 1000.0))
    for metre in ("metre", "metres", "meter", "meters")
}
_ACCELERATIONS = {
    r"m/?\(?s(ec)?(\^|\*\*)?[2²]\)?|m/s/s|mps2|m[ .*·]?s\^?[-⁻][2²]": 1.0,
    r"g'?s?": GRAVITY,
    r"mg|milli-?g": GRAVITY / 1000,
    r"1/64 g": GRAVITY / 64,
    r"cm/s\^?[2²]|gal": 0.01,
    r"mm/s\^?[2²]": 0.001,
    r"ft/s\^?[2²]": 0.3048,
}


def acceleration_scale(unit: str) -> float | None:
    """The m/s² in one `unit`, or None if it is no known unit of acceleration."""
    return next((scale for spelling, scale in _ACCELERATIONS.items() if re.fullmatch(spelling, unit, re.I)), None)


def angular_velocity_scale(unit: str) -> float | None:
    """The degrees a second in one `unit`, or None if it is no known unit of angular velocity."""
    if re.fullmatch(r"rad(ian)?s?[ /_]*(per[ _])?s(ec(ond)?)?(\^?-1)?|rps", unit, re.I):
        return math.degrees(1)
    return 1.0 if re.fullmatch(r"(deg(ree)?s?|°|º)[ /_]*(per[ _])?s(ec(ond)?)?(\^?-1)?|dps", unit, re.I) else None
