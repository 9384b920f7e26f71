//! What some methods and types do beyond the effect in their row of the table.

use super::control::APPLY;
use super::table::{Effect, Family, is_operator, method};

/// Spark: the method builds lazy work, and first runs a job over its receiver to learn its bounds or sizes.
pub fn samples_its_input(family: Family, name: &str) -> bool {
    family == Family::Rdd && matches!(name, "sortBy" | "sortByKey" | "zipWithIndex")
}

/// Spark: the functions given to this shuffle run only before it. Any other shuffle runs them on both sides.
pub fn is_map_side_only(name: &str) -> bool {
    matches!(name, "groupBy" | "sortBy")
}

/// Spark: what this method's function returns does not become an element.
pub fn drops_results(name: &str) -> bool {
    matches!(name, "filter" | "sortBy" | "filterWith")
}

/// Spark: the plan keeps this method's columns as constraints or as an ordering, even past a checkpoint.
pub fn constrains_plan(family: Family, name: &str) -> bool {
    family == Family::Dataset
        && matches!(
            name,
            "filter"
                | "where"
                | "join"
                | "joinWith"
                | "sort"
                | "orderBy"
                | "sortWithinPartitions"
                | "repartition"
                | "repartitionByRange"
        )
}

/// Spark: unless it is told not to be eager, the method runs a job and returns a Dataset with no lineage.
pub fn cuts_lineage(family: Family, name: &str) -> bool {
    family == Family::Dataset && matches!(name, "checkpoint" | "localCheckpoint")
}

/// What a method of an RDD has to do with its partitioner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Partitioning {
    /// The result is partitioned by the argument.
    Sets,
    Keeps,
    /// It needs no shuffle if both sides have the same partitioner.
    Joins,
}

pub fn partitioning(name: &str) -> Option<Partitioning> {
    match name {
        "partitionBy" => Some(Partitioning::Sets),
        "mapValues" | "flatMapValues" | "filter" => Some(Partitioning::Keeps),
        "join" | "leftOuterJoin" | "rightOuterJoin" | "fullOuterJoin" | "cogroup" => {
            Some(Partitioning::Joins)
        }
        _ => None,
    }
}

/// Where a session keeps what is registered with it. One name may stand in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Namespace {
    Views,
    GlobalViews,
    Functions,
}

/// The namespace that a `register` or `unregister` row works on.
pub fn namespace(name: &str) -> Namespace {
    match name {
        "register" => Namespace::Functions,
        "createGlobalTempView" | "createOrReplaceGlobalTempView" | "dropGlobalTempView" => {
            Namespace::GlobalViews
        }
        _ => Namespace::Views,
    }
}

/// Spark: the first argument is a statement of SQL.
pub fn takes_sql(family: Family, name: &str) -> bool {
    family == Family::Session && name == "sql"
}

/// Spark: the parameter of `StreamingContext.stop` that says whether the Spark context stops too.
pub const STOPS_CONTEXT: &str = "stopSparkContext";

/// `Runtime.getRuntime.exit(1)` ends the process.
pub fn ends_process(receiver: &str, name: &str) -> bool {
    receiver == "getRuntime" && matches!(name, "exit" | "halt")
}

/// On a view, an iterator or a stream, the method computes every element before it returns, in each Scala version.
pub fn is_strict(name: &str) -> bool {
    matches!(
        name,
        "toList"
            | "toArray"
            | "toVector"
            | "toSet"
            | "toBuffer"
            | "toIndexedSeq"
            | "toQueue"
            | "force"
            | "groupBy"
            | "groupMap"
            | "groupMapReduce"
    )
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Receiver,
    Argument,
}

/// The operand that a lazy collection's method takes by name.
pub fn deferred_operand(name: &str) -> Option<Operand> {
    match name {
        "#::" | "#:::" => Some(Operand::Receiver),
        "++" | "concat" => Some(Operand::Argument),
        _ => None,
    }
}

/// The method pairs its receiver's elements with its argument's.
pub fn zips(name: &str) -> bool {
    matches!(name, "zip" | "zipAll")
}

/// The method keeps its test until a `map`, a `flatMap` or a `foreach` runs it.
pub fn defers_filter(name: &str) -> bool {
    name == "withFilter"
}

/// The argument is evaluated only if the receiver has no element.
pub fn takes_default(name: &str) -> bool {
    matches!(name, "getOrElse" | "orElse" | "toRight" | "toLeft")
}

/// A `Try` runs this method's function only if it has failed.
pub fn recovers(name: &str) -> bool {
    matches!(name, "recover" | "recoverWith")
}

/// The result has an element exactly when the receiver, a `Try`, has none.
pub fn inverts_presence(name: &str) -> bool {
    name == "failed"
}

/// `xs.name(class)`, or `xs.name[class]`, makes a lazy collection.
pub fn converts_to_view(name: &str, class: &str) -> bool {
    name == "to" && super::class(class) == Some(Family::Iterator)
}

/// The method takes the element out of an `Option`. On a `Try`, it throws what that caught.
pub fn is_get(name: &str) -> bool {
    name == "get"
}

/// `option.fold(default)(f)`
pub fn is_fold(name: &str) -> bool {
    name == "fold"
}

/// The fold gives its function the element first, and the total second.
pub fn folds_from_right(name: &str) -> bool {
    matches!(name, "foldRight" | ":\\")
}

/// The result has an element exactly when the receiver has.
pub fn keeps_presence(name: &str) -> bool {
    matches!(name, "map" | "toOption")
}

/// A `Try`'s method gives a `Try` again, unless it is this.
pub fn forgets_failure(name: &str) -> bool {
    name == "toOption"
}

/// On a map, the method gives one value, or an `Option` of one.
pub fn looks_up(name: &str) -> bool {
    matches!(name, APPLY | "get" | "getOrElse" | "getOrElseUpdate")
}

/// The argument is a function to call on each element, even where it is not a lambda.
pub fn takes_function(name: &str) -> bool {
    matches!(name, "foreach" | "foreachEntry" | "forEach" | "forall")
}

/// `implicitly[SparkContext]` gives a value of the type that it names.
pub fn summons(name: &str) -> bool {
    matches!(name, "implicitly" | "summon")
}

/// `a -> b`
pub fn makes_pair(name: &str) -> bool {
    name == "->"
}

/// `head *: tuple` is the one operator on plain data that gives something else.
pub fn extends_tuple(name: &str) -> bool {
    name == "*:"
}

/// The call puts its arguments into its receiver: `xs += x`, `xs :+= x`, `xs.append(x)`.
///
/// Arithmetic, and Breeze's `:=`, only copy numbers.
pub fn adds(name: &str, arguments: usize) -> bool {
    let effect = method(Family::Collection, name, arguments).map(|method| method.effect);
    let is_compound = is_operator(name)
        && name.ends_with('=')
        && !name.starts_with(['=', '!', '<', '>', '-', '*', '/', '%'])
        && name != ":=";
    arguments > 0 && name != "<<" && (is_compound || matches!(effect, Some(Effect::Add | Effect::AddAll)))
}

/// `xs ++= ys` adds the elements of its argument.
pub fn adds_all(name: &str) -> bool {
    name.starts_with("++") || name.starts_with(":::")
}

/// How a method of a collection's companion gets its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constructor {
    /// `Seq(a, b)`
    Listed,
    /// `Seq.fill(rows, columns)(x)`
    Fill,
    /// `Seq.tabulate(rows, columns)(f)`
    Tabulate,
    /// `Array.ofDim[T](rows, columns)`
    Dimensions,
    Other,
}

pub fn constructor(name: &str) -> Constructor {
    match name {
        APPLY => Constructor::Listed,
        "fill" => Constructor::Fill,
        "tabulate" => Constructor::Tabulate,
        "ofDim" => Constructor::Dimensions,
        _ => Constructor::Other,
    }
}

/// Whether the range `from.name(to)` has an element, if `name` makes a range.
pub fn range_has_elements(name: &str, from: i64, to: i64) -> bool {
    (name == "to" && from <= to) || (name == "until" && from < to)
}

/// The method numbers the elements of its receiver.
pub fn counts_from_zero(name: &str) -> bool {
    matches!(name, "indices" | "zipWithIndex")
}

/// The method says that an iterator has more elements.
pub fn has_next(name: &str) -> bool {
    name == "hasNext"
}

/// `class(a, b)` is a collection of just those elements.
pub fn lists_elements(class: &str) -> bool {
    super::class(class) == Some(Family::Collection) && class != "Range"
}

/// `Option(x)` is empty exactly when `x` is null.
pub fn wraps_nullable(class: &str) -> bool {
    class == "Option"
}

/// A type of the table's that needs more than its family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Map,
    Try,
    /// A view can go by this type, so plain elements do not make it plain data.
    PerhapsView,
}

pub fn shape(class: &str) -> Option<Shape> {
    match class {
        "Try" | "Success" => Some(Shape::Try),
        "Iterable" | "Traversable" => Some(Shape::PerhapsView),
        _ if class.ends_with("Map") => Some(Shape::Map),
        _ => None,
    }
}

/// The method is the `close` of an `AutoCloseable`, or a library's helper that calls it.
pub fn may_close_its_input(name: &str) -> bool {
    matches!(name, "close" | "closeQuietly" | "closeAll" | "closeAllQuietly")
}

/// The method only logs, whichever trait of the project defines it.
pub fn is_logging(name: &str) -> bool {
    name.starts_with("log") && method(Family::Predef, name, 1).is_some()
}

/// The method of an `AtomicBoolean` that lets one caller through.
pub fn is_latch(name: &str) -> bool {
    matches!(name, "compareAndSet" | "getAndSet")
}

/// A call of this name in a suite declares a test: `test("…") { … }`, `it("…") { … }` or `"…" in { … }`.
pub fn declares_test(name: &str) -> bool {
    name.starts_with("test")
        || name.ends_with("Test")
        || matches!(name, "it" | "in" | "ignore" | "scenario" | "Scenario" | "property" | ">>")
}

/// The method of a handle reads its value.
pub fn reads_value(name: &str) -> bool {
    method(Family::Broadcast, name, 0).is_some_and(|row| row.effect == super::Effect::Read)
}

/// The method tests whether a map has a key.
pub fn has_key(name: &str) -> bool {
    matches!(name, "contains" | "containsKey" | "isDefinedAt")
}
