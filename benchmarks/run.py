"""Generates seeded workloads, runs ctx-audit beside its peers without a network, and prints the ratios.

It exits with 1 if a goal is missed. docs/speed.md says how to install the peers.
"""

import argparse
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from harness import CTX_AUDIT, EXAMPLE, Bench

SUITES = ("startup", "cache_logs", "transcripts", "many_files", "source_tree", "scaling")


def row(result):
    ours, theirs = result.ours, result.theirs
    goals = [f"{result.most_times:g}x" if result.most_times else "", f"{result.most_megabytes or 0:.0f} MB"]
    goal = ", ".join(goal for goal in goals if goal and goal != "0 MB")
    cells = (
        result.work,
        f"{ours.seconds:.2f}",
        f"{ours.megabytes:.0f}",
        result.versus,
        f"{result.times:.2f}x",
        f"{ours.megabytes / theirs.megabytes:.2f}x",
        goal if result.holds else f"{goal}: **missed**",
    )
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}; default: all")
    parser.add_argument("--peers", type=Path, action="append", default=[], help="a folder of the peers' programs")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"unknown suite: {', '.join(sorted(unknown))}")
    print("| Work | CPU s | Peak MB | Against | CPU | Memory | At most |\n|---|--:|--:|---|--:|--:|---|")
    holds = True
    for suite in options.suites or SUITES:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(Path(folder), options.runs, [peers.resolve() for peers in options.peers])
            bench.warm_up([*CTX_AUDIT, EXAMPLE])
            for result in import_module(suite).results(bench):
                print(row(result), flush=True)
                holds &= result.holds
    sys.exit(not holds)


if __name__ == "__main__":
    main()
