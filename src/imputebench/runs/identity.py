"""What makes two runs, or two fits, the same: their settings, their data and the code that they run."""

import ast
import hashlib
import inspect
import json
from functools import cache
from pathlib import Path
from typing import Any

import imputebench
from imputebench.datasets.dataset import digest
from imputebench.models.storage import WEIGHTS
from imputebench.runs import scoring
from imputebench.runs.config import Config, Plan, describe_corruption

PACKAGE = Path(imputebench.__file__).parent


def short_hash(*facts: Any) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]


def request_id(config: Config) -> str:
    """What was asked for, whether or not it could be run."""
    return short_hash({key: value for key, value in config.items() if key not in ("out", "force", "started")})


def fit_id(plan: Plan) -> str:
    config, model = plan.config, plan.model
    if config.get("run"):
        return short_hash(hashlib.sha256(Path(config["run"], WEIGHTS).read_bytes()).hexdigest(), model_source(plan))
    corruption = plan.corruption if model.fit_uses_corruption else None
    return short_hash(
        config["model"],
        config["seed"],
        config["device"],
        config["precision"],
        digest([*plan.dataset.train, *plan.dataset.validation]),
        len(plan.dataset.train),
        model_source(plan),
        # A fit that does not depend on the level may still draw noise of its own.
        source_hash(type(plan.corruption)) if corruption or model.task == "noise" else None,
        corruption and describe_corruption(corruption),
    )


def run_id(plan: Plan) -> str:
    """Keys that the run never reads, such as `noise` for a gap model, are no part of it."""
    config = plan.config
    return short_hash(
        fit_id(plan),
        [config[key] for key in ("model_name", "experiment", "budget", "seed", "score_train")],
        config["data"]["name"],
        plan.dataset.digest,
        describe_corruption(plan.corruption),
        source_hash(type(plan.corruption), scoring),
    )


def model_source(plan: Plan) -> str:
    return source_hash(type(plan.model))


def source_hash(*things: Any) -> str:
    """A hash of the modules that define `things`, and of all that they import from this package or from beside them.

    Comments and layout do not count. Weights that ship beside a module, under its name, do.
    """
    roots = {PACKAGE.parent}
    waiting = []
    for thing in things:
        file, module = Path(inspect.getfile(thing)), getattr(thing, "__module__", thing.__name__)
        roots.add(file.parents[module.count(".") + (file.stem == "__init__")])
        waiting.append(file)
    hashes: dict[Path, str] = {}
    while waiting:
        file = waiting.pop()
        if file in hashes:
            continue
        hashes[file], imports = _parse(file.read_bytes())
        for weights in sorted(file.parent.glob(f"**/{file.stem}*.safetensors")) if PACKAGE in file.parents else ():
            hashes[weights] = hashlib.sha256(weights.read_bytes()).hexdigest()
        for level, name in imports:
            for root in [file.parents[level - 1]] if level else roots:
                # An installed package shares its folder with every library, and those are not followed.
                if root == PACKAGE.parent and not name.startswith(PACKAGE.name + "."):
                    continue
                stem = root.joinpath(*name.split("."))
                waiting += [path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()]
    return short_hash(sorted(hashes.values()))


@cache
def _parse(source: bytes) -> tuple[str, list[tuple[int, str]]]:
    """The hash of a module's syntax, and each name that it may import, with the depth of a relative one."""
    tree, imports = ast.parse(source), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module or ''}.{alias.name}".strip(".") for alias in node.names]
            imports += [(node.level, name) for name in (node.module, *names) if name]
    return short_hash(ast.dump(tree)), imports
