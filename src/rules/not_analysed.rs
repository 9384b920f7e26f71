//! `not-analysed`: code with a broadcast could not be parsed, is past a limit, or stands where nothing is followed.

use crate::analysis::{Limit, MAX_CALL_DEPTH};
use crate::finding::{Diagnostic, Label, Rule};
use crate::semantic::MAX_ANCESTORS;
use crate::source::Span;
use crate::syntax::MAX_DEPTH;
use crate::syntax::tree::Broken;

fn diagnostic(function: &str, call: Span, why: &str, help: &str) -> Diagnostic {
    Diagnostic {
        caption: "this broadcast is not checked".to_owned(),
        function: Some(function.to_owned()),
        help: Some(help.to_owned()),
        ..Diagnostic::new(Rule::NotAnalysed, call, format!("`{function}` was not analysed: {why}"))
    }
}

/// `call` is the first broadcast of the function.
pub fn unparsed(function: &str, call: Span, broken: Broken) -> Diagnostic {
    match broken {
        Broken::TooDeep => diagnostic(
            function,
            call,
            &format!("it nests more than {MAX_DEPTH} levels deep"),
            "split the function",
        ),
        Broken::Syntax(error) => {
            let help = "mend the syntax. If the compiler accepts it, rewording the marked code lets the linter read it too";
            let mut diagnostic = diagnostic(function, call, "it could not be parsed", help);
            diagnostic.labels.push(Label::new(error, "the parser stops here"));
            diagnostic
        }
    }
}

pub fn after_unclosed(function: &str, call: Span, opening: Span) -> Diagnostic {
    let why = "it follows a comment or string that is never closed";
    let mut diagnostic =
        diagnostic(function, call, why, "close it. In Scala, a `/*` inside a comment opens another");
    diagnostic.labels.push(Label::new(opening, "this is never closed"));
    diagnostic
}

/// `call` stands in code that gets no graph, such as a default argument.
pub fn unseen(function: &str, call: Span) -> Diagnostic {
    let why = "it makes a broadcast in a place that the linter does not follow";
    diagnostic(function, call, why, "make the broadcast in a statement of its own, in the body of a function")
}

pub fn past_limit(function: &str, call: Span, limit: Limit) -> Diagnostic {
    let split = "split the function";
    let (why, help) = match limit {
        Limit::Aliases => ("too many variables may or may not be the same broadcast".to_owned(), split),
        Limit::Steps => ("too many broadcasts are held by the same values".to_owned(), split),
        Limit::CallDepth => {
            (format!("a broadcast is passed down through more than {MAX_CALL_DEPTH} calls"), split)
        }
        Limit::Ancestors => (
            format!("it uses a class that has {MAX_ANCESTORS} ancestors or more"),
            "shorten the line of inheritance",
        ),
    };
    diagnostic(function, call, &why, help)
}

/// The same finding, for a function that has a cache in place of a broadcast.
pub fn of_cache(mut diagnostic: Diagnostic) -> Diagnostic {
    if let Some((function, why)) = diagnostic.message.rsplit_once(": ") {
        diagnostic.message = format!("{function}: {}", why.replace("broadcast", "cache"));
    }
    Diagnostic { caption: "this cache is not checked".to_owned(), ..diagnostic }
}
