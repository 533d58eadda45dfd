"""Many BVH files, parsed once into one file that is mapped into memory: a large set then opens at once.

One `.npy` file holds every clip's numbers, and a `.json` file beside it their headers and shapes. Both live in the
user's cache folder, and are made anew whenever a source file or the parser has changed.
"""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap, write_array_header_1_0
from platformdirs import user_cache_path
from tqdm import tqdm

from imputebench.core.atomic import atomic_path, write_text
from imputebench.core.recording import Recording
from imputebench.formats import bvh

FORMATS = Path(__file__).parents[1] / "formats"
log = logging.getLogger(__name__)


def read_cached(folder: Path, files: Sequence[Path]) -> list[Recording]:
    """`read_bvh` of each of `files`, which are all that `folder` holds. The values are read-only."""
    key = hashlib.sha256(bytes(folder.resolve())).hexdigest()[:16]
    cache = user_cache_path("imputebench") / f"bvh-{key}-{_stamp(folder, files)}.npy"
    if (recordings := _open(cache, files)) is not None:
        return recordings
    try:
        _write(cache, files)
        for other in cache.parent.glob(f"bvh-{key}*"):
            if other.stem != cache.stem:
                other.unlink(missing_ok=True)
    except OSError as error:
        log.warning("The parsed clips could not be cached in %s (%s).", cache.parent, error)
    return _open(cache, files) or [bvh.read_bvh(file) for file in files]


def _stamp(folder: Path, files: Sequence[Path]) -> str:
    stats = [(file.relative_to(folder).as_posix(), file.stat()) for file in files]
    facts = [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
    parser = sorted([*FORMATS.glob("bvh/*.py"), FORMATS / "decoding.py"])
    return hashlib.sha256(repr(facts).encode() + b"".join(map(Path.read_bytes, parser))).hexdigest()[:16]


def _write(cache: Path, files: Sequence[Path]) -> None:
    clips, size, layout = [], 0, {"descr": "<f8", "fortran_order": False}
    # Clip by clip, since a large set need not fit in memory. NumPy's header leaves room for its size to grow.
    with atomic_path(cache) as partial, partial.open("wb") as output:
        write_array_header_1_0(output, layout | {"shape": (0,)})
        for file in tqdm(files, desc="parsing BVH", unit="file", delay=2, disable=None):
            recording, warnings = bvh.parse_bvh(file)
            assert recording.skeleton
            output.write(recording.values.astype("<f8").tobytes())
            size += recording.values.size
            clips.append((recording.skeleton.header, recording.skeleton.trailer, recording.values.shape, warnings))
        output.seek(0)
        write_array_header_1_0(output, layout | {"shape": (size,)})
    write_text(cache.with_suffix(".json"), json.dumps(clips))


def _open(cache: Path, files: Sequence[Path]) -> list[Recording] | None:
    """None if the cache is absent or damaged."""
    try:
        clips = json.loads(cache.with_suffix(".json").read_bytes())
        ends = np.cumsum([frames * channels for _, _, (frames, channels), _ in clips])
        numbers = np.asarray(open_memmap(cache, "r")).reshape(ends[-1])
    except (OSError, ValueError, TypeError):
        return None
    recordings = []
    for file, part, (header, trailer, shape, warnings) in zip(files, np.split(numbers, ends[:-1]), clips, strict=True):
        skeleton, rate, _ = bvh.parse_header(header.encode("latin-1"), file)
        recordings.append(replace(skeleton, trailer=trailer).recording(part.reshape(shape), file.stem, rate=rate))
        for warning in warnings:
            log.warning("%s: %s", file, warning)
    return recordings
