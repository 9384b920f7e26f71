//! What the proof of a fix may rely on, beyond the effects in the method table.
//!
//! Most lists here permit something, so a name that is missing costs a fix. Those whose names start with `may_` or
//! `is_called_`, and `writes_elements`, `uses_an_implicit`, `views_keys`, `starts_a_thread` and `is_exception`, forbid
//! something, so a name that is missing there can let a wrong fix through.

use super::{Effect, Family};

fn lists(words: &str, name: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == name)
}

/// Every collection of this type has computed its elements. A `Seq` or an `Iterable` may be a stream or a view.
pub fn is_strict_class(name: &str) -> bool {
    let strict = "Array List Nil Vector Set Map Range Buffer ArrayBuffer ListBuffer HashMap HashSet LinkedHashMap LinkedHashSet \
                  TreeMap TreeSet SortedMap SortedSet ListMap Queue Stack ArrayDeque ArraySeq WrappedArray TrieMap \
                  Option Some None Try Success";
    lists(strict, name)
}

/// On a strict collection, the method has run its function when it returns, and its result is strict too.
pub fn stays_strict(name: &str) -> bool {
    keeps_elements(name)
        || lists(
            "map flatMap collect flatten zip zipWithIndex groupBy partition span splitAt unzip scanLeft toMap updated \
             :+ +: :: + transpose padTo indices",
            name,
        )
}

/// The result's elements are some of the receiver's, or of an argument's. A function only tests or orders them.
pub fn keeps_elements(name: &str) -> bool {
    forces(name)
        || lists(
            "filter filterNot take takeRight takeWhile drop dropRight dropWhile slice tail init distinct distinctBy \
             reverse sorted sortBy sortWith ++ ::: concat diff intersect toSeq toIndexedSeq result clone headOption \
             lastOption find orElse toOption par seq",
            name,
        )
}

/// The same holds for a method whose result is lazy.
pub fn keeps_elements_lazily(name: &str) -> bool {
    lists("iterator toIterator view withFilter toStream toIterable buffered asScala asJava", name)
}

/// The method computes every element of a lazy collection, and keeps none of its code.
pub fn forces(name: &str) -> bool {
    lists("toList toArray toVector toSet toBuffer", name)
}

/// The method writes elements into its receiver or its argument, though its row does not say so.
pub fn writes_elements(name: &str) -> bool {
    name.ends_with("InPlace") || name.starts_with("copy") || name == "transform"
}

/// Written without brackets, the method is called. Any other may be the function that `rdd.take` stands for.
pub fn takes_no_arguments(name: &str) -> bool {
    forces(name)
        || lists(
            "count collect collectAsMap collectAsList countByKey countByValue first sum product mean stdev variance stats \
             max min size length isEmpty nonEmpty isDefined head last headOption lastOption get next hasNext mkString \
             show toString hashCode id getNumPartitions columns schema printSchema sparkContext sparkSession sqlContext \
             context isSuccess isFailure orNull toLocalIterator",
            name,
        )
}

/// The result describes an RDD or a Dataset, and has no part of its plan.
pub fn describes(name: &str) -> bool {
    lists("columns dtypes schema storageLevel getStorageLevel", name)
}

/// What a value of unknown type must be, since a method of this name is called on it.
///
/// `count` and `foreach` are missing because a DStream and a `Future` have them too, and run them later.
pub fn family_with(name: &str, arguments: usize) -> Option<Family> {
    let of_rdds = "collectAsMap treeAggregate treeReduce foreachPartition saveAsTextFile saveAsObjectFile takeSample \
                   takeOrdered countByKey reduceByKeyLocally mapPartitionsWithIndex zipWithUniqueId aggregateByKey \
                   sortByKey saveAsHadoopFile saveAsNewAPIHadoopFile saveAsNewAPIHadoopDataset toDF";
    match name {
        "collect" if arguments == 0 => Some(Family::Rdd),
        "foreachRDD" => Some(Family::DStream),
        "foreachBatch" => Some(Family::StreamWriter),
        "write" | "writeStream" | "rdd" if arguments == 0 => Some(Family::Dataset),
        "withColumn" | "withColumnRenamed" | "selectExpr" | "collectAsList" => Some(Family::Dataset),
        "parallelize" | "makeRDD" | "textFile" => Some(Family::Context),
        "createDataFrame" | "createDataset" | "sparkContext" => Some(Family::Session),
        _ if lists(of_rdds, name) => Some(Family::Rdd),
        _ if forces(name) || name == "mkString" => Some(Family::Collection),
        _ => None,
    }
}

/// An RDD's method of this name returns an RDD, and a Dataset's returns groups, whose `count` or `sum` is lazy.
/// The arguments tell which it is: the answer is whether an RDD's takes a function.
pub fn groups_an_rdd_by_function(name: &str) -> Option<bool> {
    match name {
        "groupBy" => Some(true),
        "groupByKey" => Some(false),
        _ => None,
    }
}

/// The action writes the elements themselves, which a later job may read back.
pub fn may_save_objects(family: Family, name: &str) -> bool {
    family == Family::Writer || (name.starts_with("save") && name != "saveAsTextFile")
}

/// On a Dataset, the method gives its plan to the session, which may run it again when the plan's input changes.
pub fn may_cache(name: &str) -> bool {
    lists("cache persist", name)
}

pub fn drops_a_cache(name: &str) -> bool {
    name == "unpersist"
}

/// Lazy work of this family runs only when an action is called on it. A stream runs by itself.
pub fn waits_for_an_action(family: Family) -> bool {
    use Family::*;
    matches!(
        family,
        Rdd | Dataset | Grouped | Writer | DeltaTable | Column | Udf | Graph | Context | Session | Functions
    )
}

/// The first parameter of the method's function is an element, and the function's result is the new one.
pub fn maps_elements(name: &str) -> bool {
    name == "map"
}

/// The method's function returns a collection or an iterator of the new elements.
pub fn flattens_results(name: &str) -> bool {
    name == "flatMap" || takes_partitions(name)
}

/// The last parameter of the method's function is an iterator over a partition.
pub fn takes_partitions(name: &str) -> bool {
    lists("mapPartitions mapPartitionsWithIndex foreachPartition", name)
}

/// The first parameter of the method's function is an element of the RDD or Dataset.
pub fn takes_elements(name: &str) -> bool {
    lists("map flatMap filter foreach keyBy sortBy groupBy reduce treeReduce", name)
}

/// The RDD or Dataset that the method returns has the receiver's type of elements.
pub fn keeps_element_type(name: &str) -> bool {
    lists("filter where distinct repartition coalesce sample sortBy cache persist unpersist rdd", name)
}

/// An operator that computes with its operands at once. `#::` and the like take one by name.
pub fn is_arithmetic(name: &str) -> bool {
    name.starts_with("unary_") || lists("+ - * / % < > <= >= && || & | ^ << >> += -= *= /= === dot", name)
}

/// The operator takes its right operand by name.
pub fn may_skip_its_operand(name: &str) -> bool {
    lists("&& ||", name)
}

/// The method compares or describes any object, and keeps nothing.
pub fn inspects_any_object(name: &str) -> bool {
    lists("== != eq ne equals toString hashCode isInstanceOf getClass ##", name)
}

/// The functions and classes under this path take no argument by name: Java cannot, and these libraries do not.
pub fn evaluates_arguments(path: &str) -> bool {
    let first = path.split('.').next().unwrap_or_default();
    lists("java javax breeze System Math math String Array", first)
        || ["scala.math", "org.apache.hadoop"].iter().any(|root| path.starts_with(root))
        || (path.starts_with("org.apache.spark.")
            && lists("ml mllib sql", path.split('.').nth(3).unwrap_or_default()))
}

/// In a task, a method of this name visits the parts of its receiver and keeps nothing, as `foreachActive` does.
pub fn visits_in_a_task(name: &str) -> bool {
    name.starts_with("foreach")
}

/// A parent of this name gives a class no code that could keep the object.
pub fn is_marker_trait(name: &str) -> bool {
    lists("Serializable Product AnyRef AnyVal AutoCloseable Closeable Logging", name)
}

/// The extractor takes the elements out of an option or a collection.
pub fn extracts_elements(name: &str) -> bool {
    lists("Some Success Seq List Array Vector", name)
}

/// The method may stop the context, or shows that the author expects something else to.
pub fn may_stop(name: &str) -> bool {
    lists("stop isStopped", name)
}

/// On a context or a session, so does this one.
pub fn may_close(name: &str) -> bool {
    name == "close"
}

/// The function closes the session or the context that it is given, as `Using` does.
pub fn closes_its_argument(name: &str) -> bool {
    lists("Using resource resources", name)
}

/// Whatever its receiver, the method does nothing with the results of its function.
pub fn is_run_for_effect(name: &str) -> bool {
    lists("foreach foreachRDD foreachBatch", name)
}

/// The method only tests for a handle, or gathers handles, on the way to their release.
pub fn leads_to_a_release(name: &str) -> bool {
    lists(
        "foreach values flatten ++ :: :+ _1 _2 _3 isDefined nonEmpty isValid != == ne eq && || unary_!",
        name,
    )
}

pub fn wraps_in_option(name: &str) -> bool {
    lists("Some Option", name)
}

/// The arguments of this method of a collection are data. Any other method may call its argument on the elements.
pub fn takes_data(name: &str) -> bool {
    lists(
        "++ ::: :: :+ +: + concat diff intersect union orElse zip getOrElse get apply contains updated",
        name,
    )
}

/// Every version of the table's types that has this method has it as a member, so no extension can take its place.
pub fn is_surely_a_member(name: &str, arguments: usize) -> bool {
    match arguments {
        0 => lists("count collect size length toList toArray", name),
        1 => lists("map flatMap filter foreach apply mapPartitions", name),
        _ => lists("select withColumn", name),
    }
}

/// The function runs its argument on another thread.
pub fn starts_a_thread(name: &str) -> bool {
    lists("Future future Thread", name)
}

/// The RDD that this method of a context returns has lines or numbers.
pub fn yields_scalars(name: &str) -> bool {
    lists("textFile range", name)
}

/// This method of `SparkSession` returns an option of a session.
pub fn finds_a_session(name: &str) -> bool {
    lists("getActiveSession getDefaultSession", name)
}

/// The method may put something into the collection that it is called on.
pub fn may_add(name: &str, arguments: usize) -> bool {
    let effect = super::method(Family::Collection, name, arguments).map(|row| row.effect);
    let is_compound =
        super::is_operator(name) && name.ends_with('=') && !name.starts_with(['=', '!', '<', '>', '-']);
    is_compound || matches!(effect, Some(Effect::Add | Effect::AddAll))
}

/// The result is a set that reads its map each time, and `toSet` returns such a set as it is.
pub fn views_keys(name: &str) -> bool {
    lists("keys keySet", name)
}

/// The method gives the elements to an implicit ordering or arithmetic, which is code that the proof has not read.
pub fn uses_an_implicit(name: &str) -> bool {
    lists("sorted min max sum product minOption maxOption", name)
}

/// Libraries call this method on any object that they are given.
pub fn is_called_implicitly(name: &str) -> bool {
    lists("toString hashCode equals finalize writeObject readObject readResolve", name)
}

/// A wildcard import from a library's object called `from` may bring in `name`.
///
/// Spark's implicits and Scala's converters have only names like `newIntEncoder`, `symbolToColumn` and `asScalaBuffer`.
pub fn may_be_imported_from(from: &str, name: &str) -> bool {
    let has_conversions = from == "implicits" || from.ends_with("Implicits") || from.ends_with("Converters");
    !has_conversions
        || name.starts_with("as")
        || ["To", "Encoder", "Converter", "HasAs"].iter().any(|part| name.contains(part))
}

/// A class with a parent of this name is made to be thrown.
pub fn is_exception(name: &str) -> bool {
    name == "Throwable" || name.ends_with("Exception") || name.ends_with("Error")
}

/// Shells, notebooks and test fixtures give their context this name.
pub fn names_a_context(name: &str) -> bool {
    lists("sc sparkContext", name)
}

/// Spark calls this method on the value of a broadcast that it drops, if that value is `AutoCloseable`.
pub const CLOSE: &str = "close";

/// A library's class or interface of this name may be `AutoCloseable`.
pub fn may_be_closeable(name: &str) -> bool {
    ["Closeable", "Reader", "Writer", "Stream", "Channel", "Connection", "Client"]
        .iter()
        .any(|end| name.ends_with(end))
}

pub fn is_serialisable(parent: &str) -> bool {
    lists("Serializable Externalizable KryoSerializable", parent)
}

/// A package of this name has a `Map` or a `List` other than those that every file sees.
pub fn has_collections(package: &str) -> bool {
    lists("collection mutable concurrent parallel util", package)
}

/// What stands before the name of each of Spark's column functions.
pub const SQL_FUNCTIONS: &str = "org.apache.spark.sql.functions.";

/// This constructor of options turns null into `None`.
pub fn drops_null(class: &str) -> bool {
    class == "Option"
}

/// A new collection of this class is not empty, but full of nulls.
pub fn starts_with_nulls(class: &str) -> bool {
    class == "Array"
}

/// The result's type may admit lazy collections though the receiver's does not, as with `toSeq`.
pub fn may_widen_the_type(name: &str) -> bool {
    name.starts_with("to")
}

/// An object with a parent of this name can be copied with its fields.
pub fn may_be_copied(parent: &str) -> bool {
    parent == "Cloneable"
}

/// These build a value from arguments that they evaluate at once, and have no effect.
pub fn builds_a_value(name: &str) -> bool {
    lists(
        "Some Option Seq List Vector Array Set Map to until -> :: :+ +: + - * / % < > <= >= == != eq ne unary_! unary_-",
        name,
    )
}

/// Wherever the method table has this method, it takes no argument by name.
pub fn takes_values(name: &str) -> bool {
    let listed = "println print udf map flatMap filter foreach mapValues mapPartitions mapPartitionsWithIndex \
              foreachPartition withColumn select where union += -= *=";
    builds_a_value(name) || lists(listed, name)
}

/// The method reads a value and leaves it as it is.
pub fn is_getter(name: &str) -> bool {
    lists(
        "value id isValid isEmpty nonEmpty isDefined size length head last _1 _2 sparkContext context",
        name,
    )
}

/// The words from which the search for code that stops a context starts.
pub const STOPPING_WORDS: [&str; 4] = ["stop", CLOSE, "Using", INTERRUPT];

/// A release waits for an answer, and so throws once its thread has called this on itself. That counts as a stop.
pub const INTERRUPT: &str = "interrupt";

pub fn is_the_own_thread(name: &str) -> bool {
    name == "currentThread"
}

/// On a context or a session, the method stops it.
pub fn stops(name: &str) -> bool {
    name == "stop"
}

/// The text may deal with a context that has a `close` method.
pub fn may_have_a_session(text: &str) -> bool {
    ["SparkSession", "JavaSparkContext", "StreamingContext", "spark."].iter().any(|word| text.contains(word))
}

/// A value of this name is taken for a session or a context, whatever its declaration says.
pub fn may_name_a_session(name: &str) -> bool {
    lists("spark SparkSession sparkSession JavaSparkContext", name)
        || names_a_context(name)
        || finds_a_session(name)
}

/// The method returns a session or a context.
pub fn yields_a_session(name: &str) -> bool {
    lists("getOrCreate newSession active", name) || may_name_a_session(name)
}

pub fn is_a_context_class(name: &str) -> bool {
    lists("SparkSession SparkContext JavaSparkContext StreamingContext JavaStreamingContext", name)
}

/// A value of this class may be a session or a context.
pub fn may_be_a_context_class(name: &str) -> bool {
    name.ends_with("Context") || name.ends_with("Session") || may_stand_for_any_class(name)
}

/// The type is a type parameter by its looks, has no name, or is above all classes.
fn may_stand_for_any_class(name: &str) -> bool {
    name.len() <= 2 || is_a_top_type(name)
}

pub fn is_a_top_type(name: &str) -> bool {
    lists("Any AnyRef Object Serializable", name)
}

/// The function runs its argument only when the program ends.
pub fn runs_at_exit(name: &str) -> bool {
    lists("addShutdownHook ShutdownHookThread", name)
}

/// The method has run its argument when it returns, and does not keep it.
pub fn runs_its_argument(name: &str) -> bool {
    lists("foreach Try synchronized breakable getOrElse fold println assert require", name)
}

/// The method runs its function at once, or else only its result has the function, as a lazy collection does.
pub fn keeps_its_function_in_its_result(name: &str) -> bool {
    lists("map flatMap", name)
}

/// This function of Scala's library takes an argument by name, and may run it after it has returned.
pub fn keeps_its_argument(name: &str) -> bool {
    lists("continually fill iterate cons ++ ++= concat lazyAppendedAll", name)
        || starts_a_thread(name)
        || may_defer_its_receiver(name)
}

/// The compiler calls a method of this name where the source does not have the name.
pub fn is_called_by_syntax(name: &str) -> bool {
    lists("apply unapply unapplySeq update", name)
}

/// An object with a parent of this name runs its statements only as a program.
pub fn delays_its_body(parent: &str) -> bool {
    parent == "App"
}

/// The code under this path calls no function that it was given earlier.
pub fn calls_nothing_back(path: &str) -> bool {
    let is_javas = path.starts_with("java") && !path.starts_with("java.io") && !path.starts_with("java.nio");
    evaluates_arguments(path) && !is_javas
}

/// A file with this import is a test.
pub fn imports_a_test_framework(import: &str) -> bool {
    let path = import.trim_start_matches("import").trim_start().trim_start_matches("_root_.");
    let is_under = |root| path.strip_prefix(root).is_some_and(|rest| rest.starts_with('.'));
    "org.scalatest org.junit org.testng munit org.specs2 utest zio.test".split(' ').any(is_under)
}

/// An implicit value of this class converts its first type argument to its last.
pub fn is_a_function_class(name: &str) -> bool {
    lists("Function1 Function PartialFunction Conversion", name)
}

/// The operator may take its right operand, which is its receiver, by name, as `#::` does.
pub fn may_defer_its_receiver(name: &str) -> bool {
    name.starts_with('#') && name.ends_with(':')
}

/// The operator may stand for an assignment whose own operator takes its argument by name, as `++=` does.
pub fn may_assign_lazily(name: &str) -> bool {
    let is_compound =
        super::is_operator(name) && name.ends_with('=') && !name.starts_with(['=', '!', '<', '>']);
    is_compound && !is_arithmetic(name) && !lists(":+= +:= ::= --= |= &=", name)
}

/// The method may be told what kind of collection to make.
pub fn takes_a_factory(name: &str) -> bool {
    name == "to"
}

/// The function at this path is one of MLlib's that run jobs over the data they are given.
pub fn trains_a_model(path: &str) -> bool {
    path.starts_with("org.apache.spark.ml")
        && path.rsplit('.').next().is_some_and(|name| name.starts_with("train"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn methods_that_defer_their_function_are_not_strict() {
        for name in
            ["withFilter", "mapValues", "filterKeys", "withDefault", "view", "values", "keys", "lazyZip"]
        {
            assert!(!stays_strict(name) && !forces(name), "{name}");
        }
        assert!(!forces("toSeq") && !forces("toMap"), "both may return a lazy collection in Scala 2.12");
    }

    #[test]
    fn a_method_of_streams_or_futures_tells_no_type() {
        for name in ["count", "foreach", "map", "reduce", "mapPartitions", "reduceByKey", "print"] {
            assert_eq!(family_with(name, 0), None, "{name}");
        }
        assert_eq!((family_with("collect", 0), family_with("collect", 1)), (Some(Family::Rdd), None));
    }

    #[test]
    fn scalas_own_library_may_take_arguments_by_name() {
        assert!(
            !evaluates_arguments("scala.concurrent.Future") && !evaluates_arguments("sys.addShutdownHook")
        );
        assert!(evaluates_arguments("java.nio.file.Files") && !is_arithmetic("#::"));
    }
}
