"""Draws a capture, a carrier, a place and a shape, and writes them as one Scala program."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from typing import NamedTuple, TypeVar

from .captures import CAPTURES, Capture
from .carriers import CARRIERS, SESSION, Carrier, Trait
from .places import ESCAPING, FINISHED, Place
from .shapes import SHAPES, Shape

T = TypeVar("T")

FINISHED_SHARE = 0.35
# A program imports only what it names, as a person's does.
IMPORTS = {
    "java.util.concurrent.atomic.AtomicReference": "AtomicReference",
    "scala.collection.immutable.SortedSet": "SortedSet",
    "scala.collection.mutable": r"mutable\.",
    "scala.collection.mutable.ArrayBuffer": "ArrayBuffer",
    "scala.concurrent.{Await, Future, Promise}": "Promise",
    "scala.concurrent.ExecutionContext.Implicits.global": r"gate\.",
    "scala.concurrent.duration._": "minute",
    "scala.util.Try": "Try",
    "org.apache.spark.Partitioner": "Partitioner",
    "org.apache.spark.SparkContext": "SparkContext",
    "org.apache.spark.SparkException": "SparkException",
    "org.apache.spark.broadcast.Broadcast": "Broadcast",
    "org.apache.spark.rdd.RDD": "RDD",
    "org.apache.spark.sql.{Column, DataFrame, Dataset, SparkSession}": "SparkSession",
    "org.apache.spark.sql.expressions.UserDefinedFunction": "UserDefinedFunction",
    "org.apache.spark.sql.functions.{col, lit, udf}": "udf",
}


class Recipe(NamedTuple):
    capture: Capture
    carrier: Carrier
    place: Place
    shape: Shape

    @property
    def may_destroy(self) -> bool:
        """Whether a `destroy` is right by construction. It may be right elsewhere too."""
        return self.place in FINISHED and Trait.LINGERS not in self.carrier.traits

    @property
    def is_possible(self) -> bool:
        # After the author's `destroy`, only a run that stopped early may use the work, so it must have been stored.
        is_stored = self.place.returns == "Unit" and not self.place.catch
        return (self.shape.loops or not self.place.needs_loop) and (
            not self.shape.destroys or self.place in FINISHED or is_stored
        )

    def __str__(self) -> str:
        return " / ".join(part.name for part in self)


class Program(NamedTuple):
    name: str
    recipe: Recipe
    text: str


def lines(*parts: str) -> str:
    return "\n".join(part.strip("\n") for part in parts if part)


def block(head: str, *parts: str) -> str:
    return lines(head, textwrap.indent(lines(*parts), "  "), "}")


def default_of(returns: str) -> str:
    return {"Unit": "()", "Int": "0"}.get(returns, "null")


def statements(recipe: Recipe, dice: Random) -> tuple[str, str]:
    """The statements that build the work and put it in its place, and the block's result."""
    capture, carrier, place, _ = recipe
    body, result = place.body, place.result
    is_typed = Trait.TYPED in carrier.traits
    if not is_typed and dice.random() < 0.25:
        # The work gets no name, and is built where it is used.
        body, result = (it.replace("#USE(work)", carrier.use.replace("#W", "work")) for it in (body, result))
        body, result = (re.sub(r"\bwork\b", lambda _: carrier.build, it) for it in (body, result))
        return lines(capture.setup, carrier.setup, body), result
    work = f"val work{': #T' if is_typed or dice.random() < 0.3 else ''} = {carrier.build}"
    # Work that has run once looks finished, and is not.
    is_tried = place not in FINISHED and Trait.ONCE not in carrier.traits and dice.random() < 0.5
    return lines(capture.setup, carrier.setup, work, "require(#USE(work) > 0)" if is_tried else "", body), result


def function(recipe: Recipe, dice: Random) -> str:
    """The function that makes the broadcast."""
    _, carrier, place, shape = recipe
    body, result = statements(recipe, dice)
    outer, last, default = place.outer, place.last, default_of(place.returns)
    if result and not shape.is_flat:
        outer, body, last = f"var result: {place.returns} = {default}", lines(body, f"result = {result}"), "result"
    elif result and "#BODY\n#RESULT" not in shape.text:
        body, last = lines(body, f"val result: {place.returns} = {result}"), "result"
    elif result:
        last = result
    text = re.sub(r"( *)#BODY", lambda found: textwrap.indent(body, found[1]), shape.text)
    text = text.replace("#RETURN", f"return {default}").replace("#RESULT", "")
    session = lines(f"val spark = {SESSION}", "import spark.implicits._") if Trait.SQL in carrier.traits else ""
    parameters = ", ".join(filter(None, ["sc: SparkContext", "n: Int", place.parameter]))
    return block(f"def make({parameters}): {place.returns} = {{", session, outer, text, last)


def caller(recipe: Recipe) -> str:
    """`run`, which calls the function and then uses the work, even if the function stopped early."""
    _, _, place, shape = recipe
    call = f"{'job.' if place.owner else ''}make({', '.join(filter(None, ['sc', 'n', place.argument]))})"
    default, later = default_of(place.returns), place.later
    if shape.stops_early:
        failure = "case failure: SparkException if failure.getCause.isInstanceOf[ArithmeticException]"
        call = f"try {call} catch {{ {failure} => {default} }}"
        if default == "null":
            later = f"if (got == null) 0 else {later}"
    if shape.destroys and place not in FINISHED:
        later = f"if (n == 0) 1 else {later}"
    body = lines(f"val got = {call}", later)
    if place.catch:
        body = block("try {", body) + f" catch {{ {place.catch} }}"
    return block("def run(sc: SparkContext, n: Int): Any = {", place.reset, body)


def write(name: str, recipe: Recipe, dice: Random) -> str:
    capture, carrier, place, _ = recipe
    maker = function(recipe, dice)
    if place.owner:
        maker = block(place.owner, maker)
    members = lines(capture.members, carrier.members, place.members)
    text = block(f"object {name} extends Serializable {{", "\n\n".join(filter(None, [members, maker, caller(recipe)])))
    text = re.sub(r"#USE\(([\w.]+)\)", lambda found: carrier.use.replace("#W", found[1]), text)
    text = text.replace("#F", capture.function or "x => #X").replace("#X", capture.applied).replace("#T", carrier.type)
    imports = [f"import {path}" for path, word in IMPORTS.items() if re.search(rf"\b{word}", text)]
    return lines(*imports) + f"\n\n// {recipe}\n{text}\n"


def deck(cards: Sequence[T], dice: Random) -> Iterator[T]:
    """Deals every card once before any comes again, so that a small sample has them all."""
    while True:
        yield from dice.sample(cards, len(cards))


def programs(seed: int) -> Iterator[Program]:
    """An endless series that depends only on the seed."""
    dice = Random(seed)
    quick = [carrier for carrier in CARRIERS if Trait.SQL not in carrier.traits]
    captures, carriers, shapes = deck(CAPTURES, dice), deck(CARRIERS + quick, dice), deck(SHAPES, dice)
    finished, escaping = deck(FINISHED, dice), deck(ESCAPING, dice)
    for number in count(1):
        parts = next(captures), next(carriers), next(finished if dice.random() < FINISHED_SHARE else escaping)
        recipes = (Recipe(*parts, shape) for shape in shapes)
        recipe = next(each for each in recipes if each.is_possible)
        name = f"Program{number:04}"
        yield Program(name, recipe, write(name, recipe, dice))
