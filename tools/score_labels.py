#!/usr/bin/env python3
"""Score the linter against labelled sites in public code.

    score_labels.py LINTER CLONES LABELS.tsv... [--precision P] [--recall R] [--exact E]
    score_labels.py --ast-grep AST_GREP CLONES LABELS.tsv...     the plain rule of peers/ast-grep.yml; no thresholds

CLONES holds a git directory for each repository, at or just below `owner+name/`. Each labelled commit's Scala
files are unpacked once into the temporary folder. A site counts as flagged when it gets a fault's rule, at any level.
"""

import argparse
import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import ast_grep
import linter
from clones import unpacked

FAULTS = {"leak", "leak-on-path", "leak-on-overwrite", "leak-on-exception", "use-after-destroy", "double-destroy"}
CACHE_RULES = {
    **dict.fromkeys(["leak", "leak-on-path", "leak-on-overwrite"], "cache-leak"),
    **dict.fromkeys(["early-unpersist", "use-after-unpersist"], "cache-dropped-early"),
}


def concerns(found: dict[str, Any], row: dict[str, str]) -> bool:
    site = found.get("broadcast" if "destroy_safe" in row else "cache")
    if not site or site["path"] != row["path"]:
        return False
    lines = {site["line"]}
    if found["rule"] in ("leak-on-overwrite", "cache-leak"):  # one finding speaks for all that the variable held
        lines |= {part["span"]["start"]["line"] for part in (found, *found["labels"])}
    return int(row["line"]) in lines


def adds_destroy(found: dict[str, Any], row: dict[str, str]) -> bool:
    fix = found.get("fix")
    return bool(
        fix
        and fix["safety"] == "safe"
        and row["release"] in ("none", "unpersist", "both")
        and any(f"{row['name']}.destroy" in edit["replacement"] for edit in fix["edits"])
    )


def judge(row: dict[str, str], found: list[dict[str, Any]]) -> dict[str, bool]:
    rules = {d["rule"] for d in found}
    fault, flagged = row["verdict"] in FAULTS, bool(rules & (FAULTS | {"release-after-stop"}))
    lazy = row["verdict"] == "lazy-escape"
    return {
        "fault": fault,
        "flagged": flagged,
        "hit": fault and flagged,
        "lazy": lazy,
        "exact": fault and row["verdict"] in rules,
        "noted": lazy and "lazy-escape" in rules,
        "MISSED": fault and not flagged,
        "FALSE ALARM": flagged and not fault,
        "OTHER RULE": fault and flagged and row["verdict"] not in rules,
        "HARMFUL FIX": row["destroy_safe"] == "no" and any(adds_destroy(d, row) for d in found),
    }


def judge_cache(row: dict[str, str], found: list[dict[str, Any]]) -> dict[str, bool]:
    rules, wanted = {d["rule"] for d in found}, CACHE_RULES.get(row["verdict"])
    fault, flagged = bool(wanted), bool(rules & set(CACHE_RULES.values()))
    gains_release = row["release"] == "none" and any(d["rule"] == "cache-leak" and d["fix"] for d in found)
    return {
        "fault": fault,
        "flagged": flagged,
        "hit": fault and flagged,
        "exact": wanted in rules,
        "MISSED": fault and not flagged,
        "FALSE ALARM": flagged and not fault,
        "HARMFUL FIX": row["unpersist_safe"] == "no" and gains_release,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("clones", type=Path)
    parser.add_argument("labels", nargs="+", type=Path)
    for name, default in ("precision", 0.97), ("recall", 0.95), ("exact", 0.90):
        parser.add_argument(f"--{name}", type=float, default=default)
    parser.add_argument("--ast-grep", action="store_true", help="the program is ast-grep, not the linter")
    parser.add_argument("--caches", action="store_true", help="the labels are of caches")
    args = parser.parse_args()
    diagnostics = ast_grep.diagnostics if args.ast_grep else linter.diagnostics

    commits: dict[tuple[str, str], list[dict[str, str]]] = defaultdict(list)
    for labels in args.labels:
        for row in csv.DictReader(labels.open(encoding="utf-8"), delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["sure"] == "yes":
                commits[row["repo"], row["commit"]].append(row)

    total: Counter[str] = Counter()
    for (repo, commit), rows in commits.items():
        arguments = ["--caches"] * args.caches + sorted({r["path"] for r in rows})
        found = diagnostics(args.program, unpacked(args.clones, repo, commit), arguments)
        for row in rows:
            judged = (judge_cache if args.caches else judge)(row, [d for d in found if concerns(d, row)])
            marks = [mark for mark, holds in judged.items() if holds]
            total.update(marks)
            for mark in filter(str.isupper, marks):
                print(f"{mark}: {repo}@{commit[:10]} {row['path']}:{row['line']} is {row['verdict']}: {row['why']}")

    precision = total["hit"] / max(total["flagged"], 1)
    recall, exact = (total[mark] / max(total["fault"], 1) for mark in ("hit", "exact"))
    print(
        f"precision {precision:.1%} ({total['hit']}/{total['flagged']}), recall {recall:.1%} "
        f"({total['hit']}/{total['fault']}), exact rule {exact:.1%}, lazy escapes noted "
        f"{total['noted']}/{total['lazy']}, harmful fixes {total['HARMFUL FIX']}"
    )
    short = precision < args.precision or recall < args.recall or exact < args.exact or total["HARMFUL FIX"]
    sys.exit(bool(short) and not args.ast_grep)


if __name__ == "__main__":
    main()
