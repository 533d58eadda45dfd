"""Cleaning one BVH file, and writing the take, its list of joints and its page."""

from functools import partial
from pathlib import Path

from imputebench.core.errors import InputError
from imputebench.core.outputs import Writer
from imputebench.formats.bvh import write_bvh
from imputebench.formats.folders import JOINTS_SUFFIX
from imputebench.models.base import Model
from imputebench.models.catalogue import make_model
from imputebench.pages.text import write_csv
from imputebench.repair.cleaning import clean_bvh
from imputebench.repair.cleaning_options import CleaningOptions
from imputebench.repair.diagnosis.facts import Facts
from imputebench.repair.filling.methods import trained_model
from imputebench.repair.output.destination import Destination
from imputebench.repair.output.motion_summary import motion_page, summarise_motion

CLEANER = "blind_denoiser"
FILTERS = ("butterworth", "hampel", "savitzky_golay", "one_euro")
UNTRAINED = (CLEANER, *FILTERS, "identity")


def repair_take(
    path: Path,
    destination: Destination,
    alone: bool,
    options: CleaningOptions,
    *,
    model: str | Path | Model | None,
    rate: float | None,
    max_gap: int | None,
    device: str = "auto",
) -> Facts:
    target, (joints, page) = destination.target(path), destination.beside([path], alone, (JOINTS_SUFFIX, ".html"))
    destination.check(page, [target, joints])
    choices = options.cleaning_choices()
    named = _noise_model(model, choices.pop("cutoff", None), device)
    cleaning = clean_bvh(path, named, rate=rate, max_gap=max_gap, device=device, **choices)
    facts = summarise_motion(path, cleaning, rate)
    writers: dict[Path, Writer] = {
        target: partial(write_bvh, cleaning.after),
        joints: partial(write_csv, cleaning.joints, float_format="%.3f"),
    }
    destination.write(page, motion_page(cleaning, facts), writers)
    return facts | {"outputs": [str(target)], "lists": [str(joints)], "page": str(page)}


def _noise_model(model: str | Path | Model | None, cutoff: float | None, device: str) -> Model | None:
    """The model that the user named; None for the default."""
    if model in FILTERS:
        return make_model(str(model), cutoff=cutoff)
    if cutoff is not None:
        raise InputError(f"--cutoff is for the plain filters. Add --model {'|'.join(FILTERS)}, or leave it out.")
    if model is None or model == CLEANER:
        return None
    return make_model(str(model)) if model in UNTRAINED else trained_model(model, "noise", UNTRAINED, device)
