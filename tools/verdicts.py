"""Judges a case's markers and fixes by what Spark did."""

from collections.abc import Iterator
from typing import NamedTuple

from cases import LEAKS, Case

CRASHES = {"use-after-destroy", "double-destroy", "release-after-stop"}


class Run(NamedTuple):
    """One call of a case. An unreleased broadcast is known by the lines on the stack when it was made."""

    unreleased: list[set[int]]
    undestroyed: int
    idle: int
    """How many `unpersist` calls freed nothing, because no task had read the broadcast."""
    outcome: str

    @property
    def returned(self) -> bool:
        return self.outcome.startswith("= ")

    def leaks(self, line: int) -> bool:
        return any(line in lines for lines in self.unreleased)

    def __str__(self) -> str:
        return f"[{len(self.unreleased)} unreleased] {self.outcome}"


def agrees(line: int, rule: str, runs: list[Run]) -> bool:
    leaking = [run for run in runs if run.leaks(line)]
    match rule:
        case "leak":
            return runs[0].leaks(line)
        case "leak-on-path":
            return 0 < len(leaking) < len(runs)
        case "leak-on-exception":
            return runs[2].leaks(line) and not any(run.leaks(line) for run in runs[:2] if run.returned)
        case "leak-on-overwrite":  # the marker is on the assignment, not where the lost broadcast was made
            return any(run.unreleased for run in runs if run.returned)
        case "lazy-escape":
            return bool(leaking)
        case "unpersist-only":
            return runs[0].undestroyed > len(runs[0].unreleased)
        case _:
            return any(run.outcome == rule for run in runs)


def marker_faults(case: Case, runs: list[Run]) -> Iterator[str]:
    for line, rules in case.markers:
        if "none" not in rules and not any(agrees(line, rule, runs) for rule in rules):
            yield f"line {line} wants {'|'.join(sorted(rules))}, which Spark does not bear out"
    marked = {line for line, rules in case.markers if rules & {*LEAKS, "lazy-escape"}}
    for n, run in enumerate(runs):
        if run.outcome in CRASHES - case.rules:
            yield f"n = {n} ends in {run.outcome}, which no marker wants"
        if "leak-on-overwrite" not in case.rules:
            for lines in run.unreleased:
                if not lines & marked:
                    yield f"n = {n} leaks a broadcast from lines {sorted(lines)}, and none has a marker"


def changes(before: list[Run], after: list[Run]) -> Iterator[str]:
    """What a fix made worse. It may mend a crash."""
    for n, (old, new) in enumerate(zip(before, after, strict=True)):
        if new.outcome != old.outcome and (old.outcome not in CRASHES or new.outcome in CRASHES):
            yield f"n = {n} was `{old.outcome}` and is now `{new.outcome}`"
        if len(new.unreleased) > len(old.unreleased):
            yield f"n = {n} leaks more than before"


def adds_idle_unpersist(before: list[Run], after: list[Run]) -> bool:
    """Whether a fix wrote an `unpersist` that frees nothing even on the normal path."""
    return after[0].idle > before[0].idle


def still_leaks(case: Case, before: list[Run], after: list[Run]) -> bool:
    """Whether anything is left unreleased, other than what lazy work carries out."""
    escapes = {line for line, rules in case.markers if "lazy-escape" in rules}
    allowed = (sum(bool(lines & escapes) for lines in run.unreleased) for run in before)
    return any(len(run.unreleased) > most for run, most in zip(after, allowed, strict=True))
