//! What a check yields: diagnostics with their fixes, and the list of broadcasts.

use std::sync::Arc;

use crate::source::{Edit, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

macro_rules! rules {
    ($($variant:ident $name:literal $severity:ident $summary:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule { $($variant),* }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Rule::$variant => $name),* }
            }

            /// The level that holds unless the configuration sets another.
            pub fn severity(self) -> Severity {
                match self { $(Rule::$variant => Severity::$severity),* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Rule::$variant => $summary),* }
            }

            /// The rule's page of the manual, in Markdown.
            pub fn page(self) -> &'static str {
                match self { $(Rule::$variant => include_str!(concat!("../docs/rules/", $name, ".md"))),* }
            }
        }
    };
}

rules! {
    Leak "leak" Error "A broadcast is never released",
    LeakOnPath "leak-on-path" Error "A broadcast is released on some paths only",
    LeakOnOverwrite "leak-on-overwrite" Error "A variable is assigned while it aliases an unreleased broadcast",
    LeakOnException "leak-on-exception" Warning "A failure skips the release of a broadcast",
    UseAfterDestroy "use-after-destroy" Error "A broadcast is needed after it was destroyed",
    DoubleDestroy "double-destroy" Error "A broadcast is released after it was destroyed",
    ReleaseAfterStop "release-after-stop" Error "A broadcast is released after its context has stopped",
    LazyEscape "lazy-escape" Note "Lazy work carries an unreleased broadcast out of its function",
    UnpersistOnly "unpersist-only" Note "A broadcast is unpersisted, so the driver keeps its copy",
    NotAnalysed "not-analysed" Warning "Code with a broadcast could not be analysed",
    UnusedSuppression "unused-suppression" Note "A suppression comment silences nothing",
}

impl Rule {
    /// The rule of this name, in any letter case.
    pub fn named(name: &str) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.name().eq_ignore_ascii_case(name))
    }
}

/// One finding. Every span lies in the file that was checked.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub rule: Rule,
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// What a code frame writes under `span`; may be empty.
    pub caption: String,
    /// The function it lies in, with its class: `Word2Vec.fit`.
    pub function: Option<String>,
    pub broadcast: Option<Origin>,
    pub labels: Vec<Label>,
    pub help: Option<String>,
    /// Siblings share one fix.
    pub fix: Option<Arc<Fix>>,
}

impl Diagnostic {
    pub fn new(rule: Rule, span: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity(),
            message: message.into(),
            span,
            caption: String::new(),
            function: None,
            broadcast: None,
            labels: Vec::new(),
            help: None,
            fix: None,
        }
    }
}

/// Where a function got a broadcast.
#[derive(Clone, Debug)]
pub struct Origin {
    pub name: Option<String>,
    /// The call; it starts on the line of the method's name.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    Safe,
    Unsafe,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub safety: Safety,
    pub message: String,
    /// Sorted, not overlapping, and never empty.
    pub edits: Vec<Edit>,
    /// How many of the releases that it writes are `unpersist`, which leaves the driver's copy. The rest are `destroy`.
    pub unpersisted: usize,
}

/// One row of `broadcast-lint list`.
#[derive(Clone, Debug)]
pub struct Listed {
    pub origin: Origin,
    pub function: String,
    /// It is made in a loop, or once a micro-batch.
    pub repeats: bool,
    pub fate: Fate,
}

/// What becomes of a broadcast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Destroyed,
    Unpersisted,
    ContextStopped,
    /// Its function never returns: it ends the process, or loops for good.
    KeptToTheEnd,
    Field,
    HandedOn,
    /// What this rule reports.
    Finding(Rule),
}

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Fate::Destroyed => "destroyed",
            Fate::Unpersisted => "unpersisted",
            Fate::ContextStopped => "context-stopped",
            Fate::KeptToTheEnd => "kept-to-the-end",
            Fate::Field => "field",
            Fate::HandedOn => "handed-on",
            Fate::Finding(rule) => rule.name(),
        }
    }
}

/// All that the check of one file found, sorted by position.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    pub broadcasts: Vec<Listed>,
    /// The word `broadcast` of each call in the code, and how that call ended.
    pub calls: Vec<(Span, CallEnd)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallEnd {
    Listed,
    NotSparks,
    NotAnalysed,
}

impl CallEnd {
    pub fn name(self) -> &'static str {
        match self {
            CallEnd::Listed => "listed",
            CallEnd::NotSparks => "not-sparks",
            CallEnd::NotAnalysed => "not-analysed",
        }
    }
}
