//! The methods of Scala's and Spark's libraries that the proof follows more exactly than their rows in the table do.

/// Each idiom, and the names that have it. A name means this only on a type of the table.
macro_rules! idioms {
    ($($(#[$about:meta])* $idiom:ident $($name:literal)+,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Idiom {
            $($(#[$about])* $idiom,)*
            /// Any other name. Its row alone says what it does.
            Other,
        }

        impl Idiom {
            pub fn of(name: &str) -> Idiom {
                match name {
                    $($($name)|+ => Idiom::$idiom,)*
                    _ => Idiom::Other,
                }
            }
        }
    };
}

idioms! {
    Apply "apply",
    Cast "asInstanceOf",
    TypeTest "isInstanceOf",
    /// Runs its block once, at once.
    Block "synchronized" "breakable",
    Pair "->" "→",
    AndThen "andThen",
    Compose "compose",
    /// Says something of a broadcast without reading it.
    Describe "id" "isValid",
    /// An empty collection or option.
    Empty "empty" "None" "Nil",
    /// An array of nulls or zeros.
    Allocate "ofDim",
    /// A collection whose every element is the last argument.
    Repeat "fill" "continually",
    Tabulate "tabulate",
    /// Assigns its variable a new collection with one more element.
    Rebuild ":+=" "::=",
    /// The same, with the elements of another collection.
    RebuildWithAll ":::=",
    /// Puts a value under an index or a key.
    Update "update",
    /// Takes a key and a value.
    Put "put" "putIfAbsent" "getOrElseUpdate",
    Sum "sum" "product",
    Fold "fold",
    FoldLeft "foldLeft",
    FoldRight "foldRight",
    Reduce "reduce" "reduceLeft" "treeReduce",
    /// Has the same elements under another type, and may stay lazy.
    Convert "toSeq" "toMap" "toIterable",
    Map "map",
MapValues "mapValues",
Indices "indices",
    /// With a function it maps, and with none it fetches an RDD's elements.
    Collect "collect",
    Zip "zip",
    ZipWithIndex "zipWithIndex",
    SortWith "sortWith",
    /// Returns one of the elements.
    Element "head" "last" "next" "get" "min" "max",
    GetOrElse "getOrElse",
    /// Fetches one element of an RDD or a Dataset.
    First "first",
    /// Fetches some of them.
    Fetch "take" "toLocalIterator",
    MapPartitionsWithIndex "mapPartitionsWithIndex",
    /// An RDD of the elements of a local collection.
    Parallelize "parallelize" "makeRDD",
    /// A collection of parts of an RDD or a Dataset.
    Split "randomSplit" "randomSplitAsList",
    /// As a pattern, it takes a list or a `Try` apart and runs no other code.
    Deconstruct "::" "Failure",
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_not_listed_has_no_idiom() {
        assert_eq!([Idiom::of("→"), Idiom::of("withFilter")], [Idiom::Pair, Idiom::Other]);
    }
}
