"""Printing text that came from a user's files."""

import re
from typing import TextIO


def show(text: str, stream: TextIO) -> None:
    """Print without control codes, and with escapes for what the terminal cannot encode."""
    encoding = stream.encoding or "utf-8"
    text = re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", "?", text)
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
