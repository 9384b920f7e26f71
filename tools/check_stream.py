#!/usr/bin/env python3
"""Run corpus/projects/fraud-stream on real Spark, on loopback, before and after a plain `--fix`.

After the fix and a collection of garbage, the driver must hold no more broadcasts than one batch needs. What the fix
could not mend must still fail the run.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jvm
from linter import diagnostics

JOB = Path(__file__).resolve().parents[1] / "corpus" / "projects" / "fraud-stream"
BATCHES, PER_BATCH = 6, 3


def observe(jars: Path, sources: Path) -> tuple[int, list[str]]:
    """How many tables the driver holds at the end, and what the job printed."""
    with tempfile.TemporaryDirectory() as scratch:
        classes = Path(scratch)
        if errors := jvm.compile_errors(jars, classes, [*sources.glob("*.scala"), jvm.PROGRAMS / "Held.scala"]):
            sys.exit(errors)
        options = ["-Dspark.master=local[2]", "-Dspark.ui.enabled=false"]
        *printed, last = jvm.output(
            jars, classes, [*options, "org.apache.spark.Held", "fraud.FraudStream", str(BATCHES)]
        )
    return int(last.removeprefix("HELD ")), printed


def failing(linter: str, job: Path) -> list[str]:
    return sorted(found["rule"] for found in diagnostics(linter, job, []) if found["severity"] != "note")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jars", type=Path, help="the `jars` folder of an installed pyspark")
    parser.add_argument("linter", type=Path)
    args = parser.parse_args()
    linter = str(args.linter.resolve())
    with tempfile.TemporaryDirectory() as folder:
        job = shutil.copytree(JOB, Path(folder, "job"))
        found, (before, printed) = failing(linter, job), observe(args.jars, job)
        status = subprocess.run([linter, "--fix"], cwd=job, check=False, capture_output=True).returncode
        left, (after, printed_after) = failing(linter, job), observe(args.jars, job)
    checks = {
        "each fault fails the run": found == ["cache-leak", "leak", "leak-on-overwrite", "repeated-escape"],
        "the cache keeps the tables of every batch": before == BATCHES * PER_BATCH,
        "the fixed job holds no more than one batch needs": after <= PER_BATCH,
        "the fixed job prints the same": printed == printed_after and len(printed) == 2 * BATCHES,
        "what is not mended still fails the run": (status, left) == (1, ["leak-on-overwrite", "repeated-escape"]),
    }
    wrong = [f"NOT SO: {check}" for check, holds in checks.items() if not holds]
    print(*wrong, f"after {BATCHES} batches the driver holds {before} tables, and {after} after --fix", sep="\n")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
