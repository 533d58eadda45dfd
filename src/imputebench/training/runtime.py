"""Where a fit runs, and what it leaves behind."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Runtime:
    """The circumstances of a fit. With `checkpoint` set, a killed fit resumes from that file."""

    seed: int = 0
    device: str = "auto"
    checkpoint: Path | None = None
    progress: bool = False


@dataclass
class FitLog:
    """`seconds` is the training steps' time alone. `history` has a row for each validation."""

    seconds: float = 0.0
    windows: int = 0
    history: list[dict[str, float]] = field(default_factory=list)
