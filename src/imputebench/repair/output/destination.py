"""Where repaired files go."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from imputebench.core.errors import InputError
from imputebench.core.outputs import Writer, check_outputs, write_outputs
from imputebench.formats.registry import suffix_kinds

# Suffixes that would promise a conversion, besides those of the formats that are read.
_OTHER_FORMATS = {
    *(".abc", ".anim", ".blend", ".dae", ".fbx", ".glb", ".gltf", ".usd", ".usda", ".usdc", ".usdz"),
    *(".h5", ".html", ".json", ".mat", ".npy", ".parquet", ".xls"),
}
LEDGER = ".imputebench"  # the folder in which a study's output records what is done


@dataclass
class Destination:
    """`out` mirrors the folder `source`. For a file, it is the new file, or a folder to put it in."""

    source: Path
    out: Path
    force: bool
    pages: set[Path] = field(default_factory=set)

    @classmethod
    def of(cls, source: Path, out: str | Path, force: bool) -> "Destination":
        target = Path(out).expanduser()
        if source.is_dir():
            if target.exists() and target.samefile(source):
                raise InputError(f"{target} is the input, which is never overwritten. Give -o another folder.")
            if target.exists() and not target.is_dir():
                raise InputError(f"{target} is a file, but {source} is a folder. Give -o a folder.")
            if target.exists() and any(target.glob("[!.]*")) and not (force or (target / LEDGER).is_dir()):
                raise InputError(f"{target} already holds files. Give -o a new folder, or add --force.")
        elif target.is_dir() or str(out).endswith(("/", os.sep)):
            target /= source.name
        elif _names_another_format(source, target):
            raise InputError(f"A file is written back in its own format. End the name after -o with {source.suffix}.")
        return cls(source, target, force)

    def target(self, path: Path) -> Path:
        """Where the copy of an input file, or of a companion beside it, goes."""
        return self.out / path.relative_to(self.source) if self.source.is_dir() else self.out

    def beside(self, paths: list[Path], alone: bool, suffixes: Iterable[str]) -> list[Path]:
        """The names of a trial's lists and page: after the output, or in a batch after the trial's files."""
        stem = self.out if self.out.name not in ("", "..") else self.out.resolve()
        if not alone:
            stem = self.target(paths[0])
            shared = os.path.commonprefix([path.name for path in paths])  # noqa: RUF071
            if len(paths) > 1:  # without the start of a device's number
                shared = re.sub(r"[\W_]*[^\W_]*$", "", shared) or paths[0].name
            stem = stem if stem.with_name(shared + ".html") in self.pages else stem.with_name(shared)
        return [stem.with_name(stem.name + suffix) for suffix in suffixes]

    def check(self, page: Path, targets: list[Path]) -> None:
        for target in filter(Path.exists, (*targets, page)):
            if _identity(target) in self._inputs:
                raise InputError(f"{target} is an input, which is never overwritten. Give -o another name.")
        check_outputs(page, targets, replace=self.force)

    def write(self, page: Path, html: str, writers: Mapping[Path, Writer]) -> None:
        write_outputs(page, html, writers, replace=self.force)
        self.pages.add(page)

    def is_inside(self) -> bool:
        return self.out.resolve().is_relative_to(self.source.resolve())

    @cached_property
    def _inputs(self) -> set[tuple[int, int]]:
        paths = [self.source, *self.source.rglob("*")]
        if self.source.is_dir() and self.is_inside():
            own = (f"{self.out.resolve()}{os.sep}", f"{self.out.resolve()}.")
            paths = [path for path in paths if not str(path.absolute().parent.resolve() / path.name).startswith(own)]
        return {_identity(path) for path in paths if path.is_file()}


def _names_another_format(source: Path, target: Path) -> bool:
    is_foreign = target.suffix.lower() in _OTHER_FORMATS - {source.suffix.lower()}
    return is_foreign or len(suffix_kinds(source) | suffix_kinds(target)) > 1


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
