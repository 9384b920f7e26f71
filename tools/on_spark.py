#!/usr/bin/env python3
"""Run cases on real Spark, on loopback, and check their markers and the linter's fixes against what happens.

A case is an object, named as its file, with `run(sc, n)`: n = 0 is the normal path, 1 the early exit and 2 the
failing job. Every fix must compile, and no safe one may change an outcome or add an `unpersist` that frees nothing.
With the unsafe ones, every leak must be mended with no change of outcome, except in a case that begins with a
`// no fix` comment, which `--fix` must leave as it is.
"""

import argparse
import sys
from pathlib import Path

from cases import FIXED, ORIGINAL, UNSAFE, Case, read_cases, versions
from harness import run_all
from verdicts import Run, adds_idle_unpersist, changes, marker_faults, still_leaks

LEAST_SAFE = 0.75  # without this floor a fixer could pass by calling every fix unsafe


def faults_of(case: Case, labels: list[str], runs: dict[str, list[Run]], *, checks_markers: bool) -> list[str]:
    """What is wrong with the case, and what its fixes broke."""
    before = runs.get(f"{ORIGINAL}.{case.name}")
    if before is None:
        return ["BAD CASE: it does not compile"]
    faults = [f"BAD CASE: {fault}" for fault in marker_faults(case, before)] if checks_markers else []
    if before[0].outcome.startswith("threw"):
        faults.append(f"BAD CASE: n = 0 must be the normal path, but it {before[0].outcome}")
    for label in labels:
        after = runs.get(f"{label}.{case.name}")
        if after and label == UNSAFE and not (checks_markers and case.needs_fix):
            continue
        faults += [f"BROKEN ({label}): {fault}" for fault in (changes(before, after) if after else ["no compile"])]
    if FIXED in labels and case.forbids_fix:
        faults.append("FIXED, though it is marked `// no fix`")
    if (fixed := runs.get(f"{FIXED}.{case.name}")) and adds_idle_unpersist(before, fixed):
        faults.append("FREES NOTHING: its fix unpersists a broadcast that no task has read")
    return faults


def report_mending(cases: list[Case], runs: dict[str, list[Run]], faulty: set[str]) -> bool:
    leaking = [case for case in cases if case.needs_fix]
    mended = safely = 0
    for case in leaking:
        if case.name in faulty:
            continue
        before = runs[f"{ORIGINAL}.{case.name}"]
        fixed = runs.get(f"{FIXED}.{case.name}", before)
        after = runs.get(f"{UNSAFE}.{case.name}", fixed)
        if still_leaks(case, before, after):
            print(f"{case.name}: STILL LEAKS after every fix:", *after)
        else:
            mended += 1
            safely += not still_leaks(case, before, fixed)
    print(f"{mended} of {len(leaking)} leaking cases mended, {safely} by safe fixes (at least {LEAST_SAFE:.0%})")
    return mended == len(leaking) and safely >= LEAST_SAFE * len(leaking)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jars", type=Path, help="the `jars` folder of an installed pyspark")
    parser.add_argument("cases", type=Path, nargs="+", help="files, or folders of them")
    parser.add_argument("--fix", metavar="LINTER", help="also run what this binary's fixes make of each case")
    parser.add_argument("--only-harm", action="store_true", help="check no marker, and demand no fix")
    parser.add_argument("--verbose", action="store_true", help="print every run's outcome")
    args = parser.parse_args()

    cases = read_cases(args.cases)
    texts = {case.name: versions(case, args.fix) for case in cases}
    runs = run_all(args.jars, texts)
    if args.verbose:
        for name, each in runs.items():
            print(name, *each, sep="\t")
    faulty = set()
    for case in cases:
        for fault in faults_of(case, list(texts[case.name]), runs, checks_markers=not args.only_harm):
            print(f"{case.name}: {fault}")
            faulty.add(case.name)
    mended = not args.fix or args.only_harm or report_mending(cases, runs, faulty)
    fixes = sum(map(len, texts.values())) - len(cases)
    print(f"{len(cases)} cases and {fixes} fixed versions checked, {len(faulty)} cases with faults")
    sys.exit(bool(faulty) or not mended)


if __name__ == "__main__":
    main()
