#!/usr/bin/env python3
"""Generate programs from a seed, and run them on real Spark, on loopback, before and after `--fix`.

Each crosses a way to capture a broadcast, a kind of work that carries it, a place to put the work and a shape of
control flow; see `generator/`. It fails if a fix breaks a program, or if a program does not run as it was meant to.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from cases import FIXED, ORIGINAL, fixed_texts, write_versions
from generator.programs import Program, programs
from harness import run_all
from run_cache import run_cached
from verdicts import Run, adds_idle_unpersist, changes


def program_faults(program: Program, before: list[Run]) -> Iterator[str]:
    """How a program as generated fails to be a test: it must return, have used its work, and leave a broadcast."""
    for n, run in enumerate(before):
        if not re.fullmatch(r"= [1-9]\d*" if n == 0 else r"= \d+", run.outcome):
            yield f"n = {n} ends in `{run.outcome}`"
    if not any(run.undestroyed for run in before):
        yield "it leaves no broadcast"


def report(
    sample: list[Program], texts: dict[str, dict[str, str]], runs: dict[str, list[Run]], *, is_fixed: bool
) -> bool:
    """Prints each fault and the counts, and returns whether all is well."""
    bad, broken, destroyed, idle = set(), set(), set(), set()
    for program in sample:
        name = program.name
        before, after = runs.get(f"{ORIGINAL}.{name}"), runs.get(f"{FIXED}.{name}")
        if faults := list(program_faults(program, before)) if before else ["it does not compile"]:
            bad.add(name)
            print(f"{name} ({program.recipe}): BAD PROGRAM: {faults[0]}")
        elif before and FIXED in texts[name]:
            if faults := list(changes(before, after)) if after else ["it no longer compiles"]:
                broken.add(name)
                print(f"{name} ({program.recipe}): BROKEN: {faults[0]}")
            elif after and sum(run.undestroyed for run in after) < sum(run.undestroyed for run in before):
                destroyed.add(name)
            elif after and adds_idle_unpersist(before, after):
                idle.add(name)
    changed = sum(FIXED in labelled for labelled in texts.values())
    mendable = {program.name for program in sample if program.recipe.may_destroy}
    if is_fixed:
        print(f"{len(mendable & destroyed)} of the {len(mendable)} programs made to finish their work got a destroy")
        print(f"{len(idle)} programs got an unpersist that frees nothing", *sorted(idle)[:10])
    print(
        f"{len(sample)} programs, {changed} changed by --fix, {len(destroyed)} by a destroy that works, "
        f"{len(broken)} broken, {len(bad)} that do not run as intended"
    )
    # A fixer that never writes a `destroy` breaks nothing, and must not pass for that.
    return not bad and not broken and (bool(destroyed) or not is_fixed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jars", type=Path, help="the `jars` folder of an installed pyspark")
    parser.add_argument("--fix", metavar="LINTER", help="also run what this binary's fixes make of each program")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=500, help="a larger count only adds programs")
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="do not run a text whose result is kept here")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the programs here, before and after")
    args = parser.parse_args()

    sample = list(islice(programs(args.seed), args.count))
    texts = {program.name: {ORIGINAL: program.text} for program in sample}
    if args.fix:
        for name, text in fixed_texts(args.fix, {program.name: program.text for program in sample}).items():
            if text != texts[name][ORIGINAL]:
                texts[name][FIXED] = text
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
        write_versions(args.keep, texts)
    one_path = {program.name for program in sample if not program.recipe.shape.stops_early}
    runs = run_cached(args.jars, texts, one_path, args.cache) if args.cache else run_all(args.jars, texts, one_path)
    sys.exit(not report(sample, texts, runs, is_fixed=bool(args.fix)))


if __name__ == "__main__":
    main()
