"""The names that a user's pattern stands for."""

import re
from collections.abc import Sequence


def matching(names: Sequence[str], pattern: str) -> list[str]:
    """An exact name stands for itself. Otherwise letter case is ignored, `*` is any characters and `?` any one."""
    if pattern in names:
        return [pattern]
    expression = re.escape(pattern).replace(r"\*", ".*").replace(r"\?", ".")
    return [name for name in names if re.fullmatch(expression, name, re.I | re.S)]
