import pytest

from imputebench.repair.wildcards import matching

NAMES = ["LeftHand", "lefthand", "RightHand", "Mat[0][1]", "acc (m/s^2)"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("LeftHand", ["LeftHand"]),
        ("LEFTHAND", ["LeftHand", "lefthand"]),
        ("*hand", ["LeftHand", "lefthand", "RightHand"]),
        ("mat[0][?]", ["Mat[0][1]"]),
        ("ACC (m/s^2)", ["acc (m/s^2)"]),
        ("Hand", []),
    ],
)
def test_only_stars_and_question_marks_are_wild(pattern, expected):
    assert matching(NAMES, pattern) == expected
