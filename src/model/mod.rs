//! What Spark's and Scala's methods do, and the little that the analysis knows of types.

mod packages;
mod table;
pub mod trusted;
mod types;

pub use packages::{
    family_of_sparks_own, imports_only_implicits, is_defined_by_spark, is_modelled_package, is_sparks_package,
};
pub use table::{Effect, Family, Method, class, is_operator, is_package, method, method_of, object_method};
pub use types::Ty;
