"""Where a trial's markers are misplaced, in words, so that the user can relabel them."""

import numpy as np

from imputebench.core.arrays import spans
from imputebench.core.errors import listed
from imputebench.core.markers import marker_signals
from imputebench.core.recording import Recording
from imputebench.repair.diagnosis.suspects import Suspect, Suspicions


def misplacement_notes(recording: Recording, suspects: Suspicions) -> list[str]:
    """The longest come first, and markers that are suspect in the same frames stand together."""
    notes, signals = [], [recording.signals[number] for number in marker_signals(recording)]
    for kind, title in (
        (Suspect.SWAPPED, "Labels that seem swapped"),
        (Suspect.GHOST, "Markers that seem to be ghosts"),
    ):
        places: dict[tuple[int, int], list[str]] = {}
        for signal in signals:
            for start, stop in spans(np.equal(suspects[:, signal.columns[0]], kind)).tolist():
                places.setdefault((start, stop), []).append(signal.sensor)
        texts = [
            f"{' and '.join(places[start, stop])} in "
            + (f"frames {start} to {stop - 1}" if stop - start > 1 else f"frame {start}")
            for start, stop in sorted(places, key=lambda span: (span[0] - span[1], span[0]))
        ]
        if texts:
            notes.append(f"{title}: {listed(texts)}.")
    return notes
