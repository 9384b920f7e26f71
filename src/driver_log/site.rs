//! A call site as the log names it, and who that shows to have made the broadcast.

/// Spark names a site by the last of its own methods on the stack, and the first frame of other code.
pub struct Site {
    /// `broadcast at Lookup.scala:12`
    pub text: String,
    /// The file's name, with no folder. It is empty if a program has set a text of its own, and `line` is then 0.
    pub file: String,
    pub line: usize,
    pub maker: Maker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maker {
    /// A program or a library, by a call of `broadcast` at this place.
    Call,
    /// Anyone on a structured stream's thread. Spark logs all of that thread's broadcasts under the call that started it.
    Stream,
    /// Spark itself: for a stage's tasks, a file scan or a join.
    Spark,
    /// Anyone, under a text that a program gave to `setCallSite`.
    Unknown,
}

impl Site {
    pub fn of(logged: &[u8]) -> Site {
        let logged = String::from_utf8_lossy(logged);
        // In a line of JSON, some characters may be escaped.
        let text: String =
            serde_json::from_str(&format!("\"{logged}\"")).unwrap_or_else(|_| logged.into_owned());
        let parts = || {
            let (method, place) = text.split_once(" at ")?;
            let (file, line) = place.rsplit_once(':')?;
            (!method.contains(' ') && file.contains(['.', '<'])).then_some((method, file, line.parse().ok()?))
        };
        let (method, file, line) = parts().unwrap_or_default();
        let maker = match (method, file) {
            ("", _) => Maker::Unknown,
            ("broadcast", "DAGScheduler.scala") => Maker::Spark,
            ("broadcast", _) => Maker::Call,
            ("start" | "toTable", _) => Maker::Stream,
            _ => Maker::Spark,
        };
        Site { file: file.to_owned(), line, maker, text }
    }
}
