"""`adaptive_imputer`'s time and memory on a simulated walk of five sensors at 240 Hz.

python scripts/benchmarks/long_recording.py MINUTES
"""

import resource
import sys
import time

import numpy as np

import imputebench as ib


def main(minutes: int) -> None:
    # One minute is repeated under fresh noise, since simulating an hour would take more memory than filling it.
    minute = ib.load_dataset("simulated_walk", subjects=3, trials=1, seconds=60).test[0]
    values = np.tile(minute.values, (minutes, 1))
    values += np.random.default_rng(0).normal(0, 0.1, values.shape)
    gappy = ib.corrupt(minute.with_values(values), ib.Block(32))
    started = time.process_time()
    ib.make_model("adaptive_imputer").restore(gappy)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{len(gappy):,} frames: {time.process_time() - started:.0f} CPU s, {peak >> 10} MB at the peak")


if __name__ == "__main__":
    main(int(sys.argv[1]))
