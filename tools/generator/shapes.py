"""The control flow around the broadcast, and the release that its author wrote."""

from typing import NamedTuple


class Shape(NamedTuple):
    """In the text, `#BODY` builds the work and puts it in its place, and `#RETURN` leaves early.

    A shape either ends in `#RESULT`, or has the broadcast in an inner block.
    """

    name: str
    text: str

    @property
    def is_flat(self) -> bool:
        return "#RESULT" in self.text

    @property
    def loops(self) -> bool:
        return "round" in self.text

    @property
    def destroys(self) -> bool:
        return "b.destroy()" in self.text

    @property
    def stops_early(self) -> bool:
        """Whether n = 1 or n = 2 takes another path than n = 0."""
        return "n == 1" in self.text or FAILING_JOB in self.text


MAKE = "val b = sc.broadcast(3)"
JOB = "sc.parallelize(1 to 2, 1).map(_ + b.value).count()"
FAILING_JOB = "sc.parallelize(1 to 2, 1).map(_ / (2 - n) + b.value).count()"
EXIT = "if (n == 1) #RETURN"

SHAPES = [
    Shape("plain leak", f"{MAKE}\n#BODY\n#RESULT"),
    Shape("leak after a job", f"{MAKE}\n{JOB}\n#BODY\n#RESULT"),
    Shape(
        "siblings", f"val other = sc.broadcast(1)\n{MAKE}\n{JOB.replace('_ +', '_ + other.value +')}\n#BODY\n#RESULT"
    ),
    Shape("early return", f"{MAKE}\n{EXIT}\n#BODY\n#RESULT"),
    Shape("failing job", f"{MAKE}\n#BODY\n{FAILING_JOB}\n#RESULT"),
    Shape("branch", f"if (n >= 0) {{\n  {MAKE}\n  #BODY\n}}"),
    Shape("for loop", f"for (round <- 1 to 2) {{\n  {MAKE}\n  #BODY\n}}"),
    Shape("while loop", f"var round = 0\nwhile (round < 2) {{\n  {MAKE}\n  {JOB}\n  #BODY\n  round += 1\n}}"),
    Shape("overwrite", f"var b = sc.broadcast(3)\n#BODY\nb = sc.broadcast(4)\n{JOB}\n#RESULT"),
    Shape(
        "overwrite in a loop",
        "var b = sc.broadcast(3)\nfor (round <- 1 to 2) {\n  #BODY\n  b = sc.broadcast(b.value + 1)\n}",
    ),
    Shape("unpersist at the end", f"{MAKE}\n#BODY\n{EXIT}\n{FAILING_JOB}\nb.unpersist()\n#RESULT"),
    Shape("destroy at the end", f"{MAKE}\n#BODY\n{EXIT}\n{FAILING_JOB}\nb.destroy()\n#RESULT"),
]
