//! What stands in the way of a fix, and how the help says so.

use crate::source::Span;

pub const AMBIGUOUS_LAYOUT: &str = "Scala 2 and Scala 3 read the indentation of the code here, or of code that it \
    runs, differently; braces would settle it";

/// A use of a holder that the proof does not model, or that lets it outlive its scope.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// A place in the member under proof. For an obstacle in another function, it is the call that leads there.
    pub span: Span,
    pub reason: Reason,
    /// The handle itself goes there, and not just work that holds it, so that code could destroy it.
    pub gives_handle: bool,
    /// What goes there is surely an RDD, a Dataset or a closure that holds it.
    pub gives_work: bool,
}

impl Obstacle {
    /// An obstacle to `destroy` alone.
    pub fn to_destroy(span: Span, reason: Reason) -> Obstacle {
        Obstacle { span, reason, gives_handle: false, gives_work: false }
    }

    /// An obstacle to `unpersist` too.
    pub fn to_any_release(span: Span, reason: Reason) -> Obstacle {
        Obstacle { gives_handle: true, ..Obstacle::to_destroy(span, reason) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// It goes to a function that neither the project nor the method table has.
    UnknownCallee(String),
    /// It goes to a function value that the member was given, so the code that gets it is the caller's.
    Callback,
    /// An argument of such a function names it, and may be passed by name.
    ByName(String),
    /// An implicit conversion of the project may be given it, or code that names it.
    Converted(String),
    /// The method may be a `Future`'s or a stream's, which runs its function later.
    UnknownReceiver(String),
    Overridden(String),
    /// The method starts work, or registers it with the session.
    Started(String),
    /// The session keeps the plan of a Dataset that holds it.
    Cached,
    /// A variable that is declared outside the broadcast's block holds it.
    Outlives(String),
    /// A holder of a known type goes into a field, or into a collection that is not the member's own.
    Stored,
    /// The same, for a value that only perhaps holds it.
    PerhapsStored,
    Returned,
    Thrown,
    Implicit,
    /// A class that is not modelled keeps it.
    Class(String),
    /// The same, where the constructor has no code, and so only puts it into a field of the new object.
    Wrapped(String),
    /// A variable has the old value, or work built from it, and is used after the assignment.
    StillHeld(String),
    /// The variable may have a broadcast that the function did not make.
    Foreign(String),
    /// The clean-up method of its object may do more than release what was made for that object.
    Cleanup(String),
    /// Spark would call `close()` on the value, which the program may still use.
    Closeable,
    PerhapsNotSparks,
    MayBeNull,
    Destroyed,
    Stopped,
    /// Other files can get the handle in a field, and some file calls `destroy`.
    Shared,
    /// Scala 2 and Scala 3 read the layout of some code differently, and its file does not show which it is.
    AmbiguousLayout,
    Unmodelled,
    Limit,
}

impl Reason {
    /// A clause for the help.
    pub fn clause(&self) -> String {
        match self {
            Reason::UnknownCallee(name) => format!("it reaches `{name}`, which the linter cannot read"),
            Reason::Callback => "it reaches a function value, which the linter cannot read".to_owned(),
            Reason::Cached => {
                "a Dataset that holds it stays cached, and Spark may compute that again".to_owned()
            }
            Reason::ByName(name) => format!("`{name}` may take its argument by name, and run it later"),
            Reason::Converted(name) => {
                format!("the implicit `{name}` may apply here, and keep what it is given")
            }
            Reason::UnknownReceiver(name) => {
                format!("`{name}` is called on a value of unknown type, and may run later")
            }
            Reason::Overridden(name) => format!("it reaches `{name}`, whose body a subclass may supply"),
            Reason::Started(name) => format!("`{name}` keeps or starts work that holds it"),
            Reason::Outlives(name) => format!("`{name}` holds it, and is declared outside its block"),
            Reason::Stored => "something that holds it is stored".to_owned(),
            Reason::PerhapsStored => "something that may hold it is stored".to_owned(),
            Reason::Returned => "something that holds it leaves its block as a result".to_owned(),
            Reason::Thrown => "something that holds it is thrown".to_owned(),
            Reason::Implicit => {
                "any call may take it without naming it, through an implicit or an import".to_owned()
            }
            Reason::Class(name) if name.is_empty() => "an anonymous class holds it".to_owned(),
            Reason::Class(name) | Reason::Wrapped(name) => {
                format!("the class `{name}` holds it, in a way that the linter does not follow")
            }
            Reason::StillHeld(name) => format!("`{name}` still holds the old one"),
            Reason::Foreign(name) => format!("`{name}` may have a broadcast that is someone else's"),
            Reason::Cleanup(name) => format!("`{name}` may do more than release what its object made"),
            Reason::Closeable => "its value may be `AutoCloseable`, which Spark would close".to_owned(),
            Reason::PerhapsNotSparks => "nothing shows that this `broadcast` is Spark's".to_owned(),
            Reason::MayBeNull => "the field's option may be null, or have null in it".to_owned(),
            Reason::Destroyed => "other code may destroy it first".to_owned(),
            Reason::Stopped => {
                "its context may have stopped by then, or its thread been interrupted".to_owned()
            }
            Reason::Shared => "other files can get it from its field, and may destroy it".to_owned(),
            Reason::AmbiguousLayout => AMBIGUOUS_LAYOUT.to_owned(),
            Reason::Unmodelled => "it is used in a way that the linter does not model".to_owned(),
            Reason::Limit => "its uses are past the limit of the proof".to_owned(),
        }
    }

    /// What the user can do to settle the doubt.
    pub fn remedy(&self) -> Option<String> {
        match self {
            Reason::UnknownCallee(name) | Reason::ByName(name) | Reason::Overridden(name) => Some(format!(
                "If `{name}` finishes its work before it returns, list it as `eager` under `[calls]` in broadcast-lint.toml"
            )),
            Reason::UnknownReceiver(_) | Reason::PerhapsNotSparks => {
                Some("Declaring that value's type would settle it".to_owned())
            }
            _ => None,
        }
    }
}
