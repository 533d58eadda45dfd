"""The `imputebench` command. Each subcommand is imported only when it is used."""

import importlib
import logging
import sys
from collections.abc import Sequence

from imputebench.cli.terminal import write_any_character
from imputebench.core.errors import ImputeBenchError

COMMANDS = {
    "inspect": "show what a recording holds, and what it has lost",
    "repair": "fill the gaps in a sensor or marker recording, or clean a BVH take",
    "train": "fit a model and score it on unseen people; -m sweeps",
    "evaluate": "score a finished run on other data, masks or noise",
    "report": "turn runs into tables, plots and a page",
    "fetch": "download a public dataset",
}

HELP = "\n".join(
    [
        "usage: imputebench COMMAND [ARGUMENTS]\n",
        "Benchmark and repair gaps in IMU recordings and noise in motion capture.\n",
        *(f"  {name:10}{summary}" for name, summary in COMMANDS.items()),
        "\nexamples:",
        "  imputebench repair trial.csv -o fixed.csv",
        "  imputebench train model=misgan mask_len=32",
        "\n`imputebench COMMAND --help` lists a command's options.",
    ]
)


def main(arguments: Sequence[str] | None = None) -> int:
    write_any_character()
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if command in ("-h", "--help"):
        print(HELP)
        return 0
    if command == "--version":
        print(importlib.import_module("importlib.metadata").version("imputebench"))
        return 0
    if command not in COMMANDS:
        print(f"error: unknown command {command!r}. Use one of {', '.join(COMMANDS)}.", file=sys.stderr)
        return 2
    logging.basicConfig(format="%(message)s")
    try:
        return int(importlib.import_module(f"imputebench.cli.{command}").main(rest))
    except BrokenPipeError:  # as when the output is cut short by `head`
        return 1
    except (ImputeBenchError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
