"""The ways in which a function from `Int` to `Int` can capture the broadcast `b`."""

from typing import NamedTuple


class Capture(NamedTuple):
    name: str
    applied: str
    """The function's result for `x`."""
    function: str = ""
    """The function where one is expected, if it is not `x => applied`."""
    setup: str = ""
    members: str = ""


ADD = "def add(handle: Broadcast[Int])(x: Int): Int = x + handle.value"
ADDER = """\
class Adder(val handle: Broadcast[Int]) extends Serializable {
  def add(x: Int): Int = x + handle.value
}"""

CAPTURES = [
    Capture("lambda", "x + b.value"),
    Capture("placeholder", "b.value + x", "_ + b.value"),
    Capture("pattern", "x + b.value", "{ case x => x + b.value }"),
    Capture("interpolation", 'x + s"${b.value}".toInt'),
    Capture("function value", "f(x)", "f", "val f = (y: Int) => y + b.value"),
    Capture("composition", "g(x)", "g", "val f = (y: Int) => y + b.value\nval g = f.andThen(_ + 1)"),
    Capture("partial function", "f(x)", "f", "val f: PartialFunction[Int, Int] = { case y => y + b.value }"),
    Capture("local def", "f(x)", "f", "def f(y: Int): Int = y + b.value"),
    Capture("local def without parameters", "x + step", setup="def step = b.value"),
    Capture("local def through another", "f(x)", setup="def f(y: Int): Int = y + step()\ndef step(): Int = b.value"),
    Capture("eta-expansion", "g(x)", "g", "def f(y: Int): Int = y + b.value\nval g = f _"),
    Capture("curried method", "add(b)(x)", "add(b)", members=ADD),
    Capture("curried method, expanded", "f(x)", "f", "val f = add(b) _", ADD),
    Capture(
        "partial application",
        "f(x)",
        "f",
        "val f = add(b, _: Int)",
        "def add(handle: Broadcast[Int], x: Int): Int = x + handle.value",
    ),
    Capture(
        "helper that returns a closure",
        "adder(b)(x)",
        "adder(b)",
        members="def adder(handle: Broadcast[Int]): Int => Int = _ + handle.value",
    ),
    Capture(
        "by-name argument", "f(x)", "f", "val f = adder(b.value)", "def adder(step: => Int): Int => Int = _ + step"
    ),
    Capture("default argument", "f(x)", setup="def f(y: Int, step: Int = b.value): Int = y + step"),
    Capture(
        "implicit parameter",
        "add(x)",
        setup="implicit val shared: Broadcast[Int] = b",
        members="def add(x: Int)(implicit handle: Broadcast[Int]): Int = x + handle.value",
    ),
    Capture("implicitly", "x + implicitly[Broadcast[Int]].value", setup="implicit val shared: Broadcast[Int] = b"),
    Capture("object with a field", "adder.add(x)", "adder.add", "val adder = new Adder(b)", ADDER),
    Capture("imported member", "add(x)", setup="val adder = new Adder(b)\nimport adder._", members=ADDER),
    Capture("renamed import", "plus(x)", "plus", "val adder = new Adder(b)\nimport adder.{add => plus}", ADDER),
    Capture(
        "field set later",
        "x + box.handle.value",
        setup="val box = new Box\nbox.handle = b",
        members="class Box extends Serializable { var handle: Broadcast[Int] = null }",
    ),
    Capture(
        "copy of a case class",
        "x + settings.handle.value",
        setup="val settings = Settings(null).copy(handle = b)",
        members="case class Settings(handle: Broadcast[Int])",
    ),
    Capture(
        "extension method",
        "b.plus(x)",
        members="implicit class Plus(handle: Broadcast[Int]) { def plus(x: Int): Int = x + handle.value }",
    ),
    Capture(
        "anonymous class",
        "f(x)",
        "f",
        "val f = new (Int => Int) with Serializable { def apply(y: Int): Int = y + b.value }",
    ),
    Capture(
        "local class",
        "adder.add(x)",
        setup="class Local extends Serializable { def add(y: Int): Int = y + b.value }\nval adder = new Local",
    ),
    Capture(
        "local object", "Local.add(x)", setup="object Local extends Serializable { def add(y: Int) = y + b.value }"
    ),
    Capture("alias", "x + same.value", setup="val same = b"),
    Capture("alias from a branch", "x + same.value", setup="val same = if (n >= 0) b else null"),
    Capture("cast", "x + hidden.asInstanceOf[Broadcast[Int]].value", setup="val hidden: Any = b"),
    Capture("tuple", "x + pair._2.value", setup="val pair = (1, b)"),
    Capture("tuple pattern", "x + same.value", setup="val (_, same) = (1, b)"),
    Capture("option", "x + maybe.fold(0)(_.value)", setup="val maybe = Option(b)"),
    Capture("list", "x + handles.head.value", setup="val handles = List(b)"),
    Capture("lazy val", "x + step", setup="lazy val step = b.value"),
    Capture("unseen library", "f(x)", "f", "val f = library.Library.adder(b)"),
    # This one captures nothing, so a `destroy` is right wherever its work goes.
    Capture("copy of the value", "x + step", setup="val step = b.value"),
]
