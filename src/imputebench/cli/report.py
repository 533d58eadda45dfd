"""`imputebench report`."""

import argparse
import sys
from pathlib import Path


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "imputebench report", description="Turn runs into Markdown, CSV and LaTeX tables, plots and one HTML page."
    )
    parser.add_argument("folders", nargs="+", metavar="DIR", help="a run folder, or a folder that holds runs")
    parser.add_argument("-o", "--out", metavar="DIR", default="outputs/report", help="where to write (%(default)s)")
    options = parser.parse_args(arguments)
    from imputebench.reporting.report import write_report
    from imputebench.reporting.tables import as_text

    results, skipped = write_report(options.folders, options.out)
    for line in skipped:
        print(f"Skipped: {line}", file=sys.stderr)
    print(f"{as_text(results)}\n\nPage: {Path(options.out, 'report.html')}")
    return 0
