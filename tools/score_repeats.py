#!/usr/bin/env python3
"""Score `list`'s REPEATS and the rule `repeated-escape` against labelled sites in public code.

    score_repeats.py LINTER CLONES labels/repeats/repeats.tsv

CLONES is as for score_labels.py. Only the sure rows count, and for REPEATS only those whose evidence lies outside
the function.
"""

import argparse
import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path

import linter
from clones import unpacked

FAULTS = ("FALSE REPEAT", "MISSED", "CALLED ONCE", "NOT WARNED", "FALSE WARNING")


def judge(row: dict[str, str], runs: str, is_warned: bool) -> dict[str, bool]:
    is_outside = row["through"] != "function"
    repeats, is_said = is_outside and row["runs"] == "repeatedly", is_outside and runs == "repeatedly"
    return {
        "repeats": repeats,
        "said": is_said,
        "found": repeats and is_said,
        "once": is_outside and row["runs"] == "once",
        "once found": is_outside and row["runs"] == runs == "once",
        "wanted": row["warn"] == "yes",
        "warned": row["warn"] == "yes" and is_warned,
        "FALSE REPEAT": is_said and not repeats,
        "MISSED": repeats and not is_said,
        "CALLED ONCE": repeats and runs == "once",
        "NOT WARNED": row["warn"] == "yes" and not is_warned,
        "FALSE WARNING": row["warn"] == "no" and is_warned,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("linter")
    parser.add_argument("clones", type=Path)
    parser.add_argument("labels", type=Path)
    args = parser.parse_args()

    by_commit = defaultdict(list)
    with args.labels.open(encoding="utf-8") as labels:
        for row in csv.DictReader(labels, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["sure"] == "yes":
                by_commit[row["repo"], row["commit"]].append(row)

    total: Counter[str] = Counter()
    for (repo, commit), rows in by_commit.items():
        tree, paths = unpacked(args.clones, repo, commit), sorted({row["path"] for row in rows})
        runs = {(it["path"], it["line"]): it["runs"] for it in linter.broadcasts(args.linter, tree, paths)}
        escapes = [it for it in linter.diagnostics(args.linter, tree, paths) if it["rule"] == "repeated-escape"]
        warned = {(it["path"], it["broadcast"]["line"]) for it in escapes}
        for row in rows:
            site = row["path"], int(row["line"])
            verdict = judge(row, runs.get(site, "unknown"), site in warned)
            total.update(name for name, holds in verdict.items() if holds)
            for fault in filter(verdict.get, FAULTS):
                print(f"{fault}: {repo} {row['path']}:{row['line']}: {row['why']}")

    print(
        f"{total['found']} of {total['said']} that are said to repeat do; {total['found']} of {total['repeats']} that "
        f"repeat are found, and {total['CALLED ONCE']} called once; {total['once found']} of {total['once']} that run "
        f"once are found; {total['warned']} of {total['wanted']} wanted warnings, {total['FALSE WARNING']} unwanted"
    )
    is_precise = total["found"] >= 0.95 * total["said"] and not total["CALLED ONCE"] and total["FALSE WARNING"] <= 1
    is_complete = total["found"] >= 0.8 * total["repeats"] > 0 and total["warned"] >= 0.5 * total["wanted"]
    sys.exit(not (is_precise and is_complete))


if __name__ == "__main__":
    main()
