#!/usr/bin/env python3
"""Generate programs with caches from a seed, and run them on real Spark, on loopback, before and after `--fix`.

It fails if a fix changes a result or has a row computed again, or if no fix releases anything.
"""

import argparse
import sys
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cases import FIXED, ORIGINAL, fixed_texts
from generator.caches import cache_programs
from harness import run_all
from verdicts import Run


class Tally(NamedTuple):
    result: int
    computed: int
    left: int


def tallies(runs: list[Run]) -> list[Tally]:
    """There are none if the program did not compile, or if one of its runs threw."""
    if not all(run.returned for run in runs):
        return []
    return [Tally(*map(int, run.outcome.removeprefix("= ").split())) for run in runs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jars", type=Path, help="the `jars` folder of an installed pyspark")
    parser.add_argument("linter")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=200, help="a larger count only adds programs")
    args = parser.parse_args()

    sample = list(islice(cache_programs(args.seed), args.count))
    fixed = fixed_texts(args.linter, {program.name: program.text for program in sample}, ["--caches"])
    changed = [program for program in sample if fixed[program.name] != program.text]
    runs = run_all(args.jars, {it.name: {ORIGINAL: it.text, FIXED: fixed[it.name]} for it in changed})
    faults = released = 0
    for program in changed:
        before, after = (tallies(runs.get(f"{label}.{program.name}", [])) for label in (ORIGINAL, FIXED))
        pairs = list(zip(before, after, strict=False))
        if not pairs or any(new.result != old.result or new.computed > old.computed for old, new in pairs):
            faults += 1
            print(f"{program.name} ({program.recipe}): {'BROKEN' if before else 'BAD PROGRAM'}: {before} to {after}")
        released += any(new.left < old.left for old, new in pairs)
    print(f"{len(sample)} programs, {len(changed)} changed by --fix, {released} leave fewer caches, {faults} broken")
    sys.exit(bool(faults) or not released)


if __name__ == "__main__":
    main()
