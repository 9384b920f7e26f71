"""The places where a function can put its `work`."""

from typing import NamedTuple


class Place(NamedTuple):
    """In the texts, `#T` is the type of the work, and `#USE(name)` runs it."""

    name: str
    body: str = ""
    """Follows the work, in the broadcast's block."""
    result: str = ""
    """Ends the broadcast's block."""
    returns: str = "Unit"
    later: str = "got"
    """What the caller computes when the function has ended. Its result is `got`."""
    members: str = ""
    reset: str = ""
    """What the caller does first."""
    parameter: str = ""
    argument: str = ""
    outer: str = ""
    """Comes before the broadcast's block."""
    last: str = ""
    """Comes after the broadcast's block, as the function's result."""
    owner: str = ""
    """The class of the function, up to where the function goes. The caller makes one as `job`."""
    catch: str = ""
    """What the caller catches."""
    needs_loop: bool = False


def use_all(collection: str) -> str:
    return f"{collection}.toList.map(each => #USE(each)).sum"


def finished(name: str, result: str, body: str = "", members: str = "") -> Place:
    return Place(name, body, result, "Int", members=members)


def returned(name: str, result: str, returns: str, unwrapped: str, members: str = "") -> Place:
    return Place(name, "", result, returns, use_all(f"Option({unwrapped})"), members)


def shelved(name: str, body: str, members: str = "") -> Place:
    shelf = "object Shelf { val all = ArrayBuffer.empty[#T] }"
    return Place(name, body, later=use_all("Shelf.all"), members=f"{shelf}\n{members}", reset="Shelf.all.clear()")


def given(name: str, body: str, kind: str, fresh: str, contents: str, members: str = "") -> Place:
    """The work goes into an object that the caller gives."""
    reset, parameter = f"val mine: {kind} = {fresh}", f"out: {kind}"
    return Place(
        name, body, later=use_all(contents), members=members, reset=reset, parameter=parameter, argument="mine"
    )


def hooked(name: str, owner: str) -> Place:
    """The work goes to a method that a subclass defines."""
    reset = """\
val mine = ArrayBuffer.empty[#T]
val job = new Job { override def publish(done: #T): Unit = mine += done }"""
    return Place(name, "publish(work)", later=use_all("mine"), reset=reset, owner=owner)


BUFFER = "ArrayBuffer[#T]", "ArrayBuffer.empty"
SLOT = "class Slot { var content: Option[#T] = None }"
KEEP = "def keep(done: #T): Unit = Shelf.all += done"
PASS = "def logged[A](value: A): A = value"

# Nothing runs the work after the broadcast's block, so a `destroy` is right there.
FINISHED = [
    finished("run here", "#USE(work)"),
    finished("run into a value", "total + 1", "val total = #USE(work)"),
    finished("run in a Try", "Try(#USE(work)).get"),
    finished("helper that runs it", "total(work)", members="def total(done: #T): Int = #USE(done)"),
    finished("helper that gives it back", "#USE(back)", "val back = logged(work)", PASS),
    finished("local def that runs it", "total()", "def total(): Int = #USE(work)"),
    finished("by-name argument run now", "timed(#USE(work))", members="def timed[A](block: => A): A = block"),
    finished("local list", "all.map(each => #USE(each)).sum", "val all = List[#T](work)"),
    finished("local buffer", "all.map(each => #USE(each)).sum", "val all = ArrayBuffer.empty[#T]\nall += work"),
    Place("outer sum", "total += #USE(work)", returns="Int", outer="var total = 0", last="total"),
]

ESCAPING = [
    returned("returned", "work", "#T", "got"),
    returned("returned in a tuple", "(1, work)", "(Int, #T)", "got._2"),
    returned("returned in an Option", "Some(work)", "Option[#T]", "got.get"),
    returned("returned in an Either", "Right(work)", "Either[String, #T]", "got.toOption.get"),
    returned("returned in a Map", 'Map("rows" -> work)', "Map[String, #T]", 'got("rows")'),
    returned("returned in a case class", "Outcome(work)", "Outcome", "got.done", "case class Outcome(done: #T)"),
    returned("returned as AnyRef", "work", "AnyRef", "got.asInstanceOf[#T]"),
    returned("returned by a helper", "logged(work)", "#T", "got", PASS),
    returned("returned by an unseen library", "library.Library.checked(work)", "#T", "got"),
    returned("returned by a fold", "List(1).foldLeft[#T](null)((_, _) => work)", "#T", "got"),
    Place("returned in a closure", result="() => #USE(work)", returns="() => Int", later="got()"),
    Place(
        "exception payload",
        "if (n >= 0) throw new Interrupted(work)",
        members="class Interrupted(val done: #T) extends RuntimeException",
        later="0",
        catch="case stop: Interrupted => #USE(stop.done)",
    ),
    shelved("shared buffer", "Shelf.all += work"),
    shelved("shared buffer through an alias", "val shelf = Shelf.all\nshelf.append(work)"),
    shelved("shared buffer through an import", "import Shelf.all\nall += work"),
    shelved("shared buffer in a foreach", "Option[#T](work).foreach(Shelf.all += _)"),
    shelved("helper that keeps it", "keep(work)", KEEP),
    shelved("helper of a helper", "offer(work)", f"def offer(done: #T): Unit = keep(done)\n{KEEP}"),
    shelved("helper as a function", "List[#T](work).foreach(keep)", KEEP),
    shelved("overloaded helper", "keep(work)", f"def keep(count: Long): Unit = ()\n{KEEP}"),
    shelved("helper with varargs", "keep(work)", "def keep(done: (#T)*): Unit = Shelf.all ++= done"),
    shelved("local def that keeps it", "def keep(): Unit = Shelf.all += work\nkeep()"),
    shelved("constructor that keeps it", "new Entry(work)", "class Entry(done: #T) { Shelf.all += done }"),
    shelved("apply that keeps it", "Entry(work)", "object Entry { def apply(done: #T): Unit = Shelf.all += done }"),
    shelved(
        "extension method that keeps it",
        "work.shelve()",
        "implicit class Shelving(done: #T) { def shelve(): Unit = Shelf.all += done }",
    ),
    Place(
        "var of an object",
        "Latest.content = Some(work)",
        later=use_all("Latest.content"),
        members="object Latest { var content: Option[#T] = None }",
        reset="Latest.content = None",
    ),
    Place(
        "by-name argument run later",
        "defer(#USE(work))",
        later="Agenda.steps.map(_.apply()).sum",
        members="object Agenda { var steps = List.empty[() => Int] }\n"
        "def defer(step: => Int): Unit = Agenda.steps ::= (() => step)",
        reset="Agenda.steps = Nil",
    ),
    Place(
        "kept by an unseen library",
        "library.Library.track(work)",
        later=use_all("library.Library.tracked[#T]"),
        reset="library.Library.forget()",
    ),
    Place(
        "field",
        "content = Some(work)",
        later=use_all("job.content"),
        reset="val job = new Job",
        owner="class Job extends Serializable {\n  @transient var content: Option[#T] = None",
    ),
    hooked("overridden hook", "class Job extends Serializable {\n  def publish(done: #T): Unit = ()"),
    hooked("abstract method", "trait Job extends Serializable {\n  def publish(done: #T): Unit"),
    given("caller's buffer", "out += work", *BUFFER, "mine"),
    given("alias of the caller's buffer", "val target = out\ntarget += work", *BUFFER, "mine"),
    given(
        "caller's buffer or a fresh one",
        "val target = if (n >= 0) out else ArrayBuffer.empty[#T]\ntarget += work",
        *BUFFER,
        "mine",
    ),
    given("caller's map", "out.getOrElseUpdate(1, work)", "mutable.Map[Int, #T]", "mutable.Map.empty", "mine.values"),
    given("caller's array", "out(0) = Some(work)", "Array[Option[#T]]", "Array(None)", "mine(0)"),
    given("caller's reference", "out.set(work)", "AtomicReference[#T]", "new AtomicReference", "Option(mine.get)"),
    given("caller's promise", "out.trySuccess(work)", "Promise[#T]", "Promise()", "mine.future.value.map(_.get)"),
    given("caller's object", "val slot = out\nslot.content = Some(work)", "Slot", "new Slot", "mine.content", SLOT),
    given(
        "element of the caller's list",
        "for (slot <- out) slot.content = Some(work)",
        "List[Slot]",
        "List(new Slot)",
        "mine.head.content",
        SLOT,
    ),
    given(
        "subclass of a parameter's class",
        "out.accept(work)",
        "Sink",
        "new Keeper",
        "mine.asInstanceOf[Keeper].all",
        "class Sink { def accept(done: #T): Unit = () }\n"
        "class Keeper extends Sink {\n  val all = ArrayBuffer.empty[#T]\n"
        "  override def accept(done: #T): Unit = all += done\n}",
    ),
    Place(
        "callback",
        "out(work)",
        later=use_all("mine"),
        reset="val mine = ArrayBuffer.empty[#T]",
        parameter="out: (#T) => Unit",
        argument="mine += _",
    ),
    Place(
        "outer var",
        "latest = Some(work)",
        returns="Int",
        outer="var latest: Option[#T] = None",
        last=use_all("latest"),
    ),
    Place("outer buffer", "all += work", returns="Int", outer="val all = ArrayBuffer.empty[#T]", last=use_all("all")),
    Place(
        "next round",
        f"total += {use_all('previous')}\nprevious = Some(work)",
        returns="Int",
        outer="var total = 0\nvar previous: Option[#T] = None",
        last="total",
        needs_loop=True,
    ),
]
