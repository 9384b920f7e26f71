//! What the proof of a fix may rely on, beyond the effects in the method table.
//!
//! Most lists here permit something, so a name that is missing makes a fix unsafe. Those whose names start with `may_`,
//! and `writes_elements`, `uses_an_implicit`, `views_keys`, `takes_a_factory` and `starts_a_thread`, forbid something, so a name that is
//! missing there can let a wrong fix through.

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

/// The action writes the elements themselves, which a later job may read back.
pub fn may_save_objects(family: Family, name: &str) -> bool {
    family == Family::Writer || (name.starts_with("save") && name != "saveAsTextFile")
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
    lists(
        "filter where distinct repartition coalesce sample sortBy cache persist unpersist rdd union collect take toLocalIterator",
        name,
    )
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
    lists("java javax breeze System Math math String Array Integer", first)
        || ["scala.math", "org.apache.hadoop", "org.apache.commons"].iter().any(|root| path.starts_with(root))
        || (path.starts_with("org.apache.spark.")
            && lists("ml mllib sql", path.split('.').nth(3).unwrap_or_default()))
}

/// The extractor takes the elements out of an option or a collection.
pub fn extracts_elements(name: &str) -> bool {
    lists("Some Success Seq List Array Vector", name)
}

/// On a value of unknown type, the method may stop the context.
pub fn may_stop(name: &str) -> bool {
    name == "stop"
}

/// Whatever its receiver, the method does nothing with the results of its function.
pub fn is_run_for_effect(name: &str) -> bool {
    lists("foreach foreachRDD foreachBatch", name)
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

/// The plan of the Dataset that this method returns is sure to have its arguments. That of `drop` is not.
pub fn puts_arguments_in_plan(name: &str) -> bool {
    lists("filter where select withColumn map flatMap mapPartitions join crossJoin union unionByName", name)
}

/// A library's class or interface of this name may be `AutoCloseable`.
pub fn may_be_closeable(name: &str) -> bool {
    ["Closeable", "Reader", "Writer", "Stream", "Channel", "Connection", "Client"]
        .iter()
        .any(|end| name.ends_with(end))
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

pub fn is_a_top_type(name: &str) -> bool {
    lists("Any AnyRef Object Serializable Nothing", name)
}

/// The type argument of this class is the type of its elements.
pub fn names_its_elements(class: &str) -> bool {
    lists("RDD Dataset DStream", class)
}

/// This RDD of Spark's is made of the RDDs that it is given, and keeps them nowhere else.
pub fn only_joins_rdds(class: &str) -> bool {
    class == "UnionRDD"
}

/// Every object has this method, so its row holds whatever the receiver is.
pub fn is_of_every_object(name: &str) -> bool {
    inspects_any_object(name) || lists("asInstanceOf synchronized", name)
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
    fn scalas_own_library_may_take_arguments_by_name() {
        assert!(
            !evaluates_arguments("scala.concurrent.Future") && !evaluates_arguments("sys.addShutdownHook")
        );
        assert!(evaluates_arguments("java.nio.file.Files") && !is_arithmetic("#::"));
    }
}
