//! Messages on standard input and output. `lsp-server` frames and parses them; its own reading thread is not
//! used, because that ends at the first malformed message.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use lsp_server::{ErrorCode, Message, Notification};
use serde_json::json;

/// The reader sets aside as much memory as a header announces.
const MAX_MESSAGE: usize = 1 << 28;

/// A message, or why it is malformed.
pub type Incoming = Result<Message, String>;

/// What the client sends, until it closes the stream.
pub fn listen() -> Receiver<Incoming> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while next(&mut input).is_some_and(|incoming| sender.send(incoming).is_ok()) {}
    });
    receiver
}

fn next(input: &mut impl BufRead) -> Option<Incoming> {
    let length = next_length(input)?;
    if length > MAX_MESSAGE {
        return Some(Err(format!("a message of {length} bytes is too long")));
    }
    let header = format!("Content-Length: {length}\r\n");
    match Message::read(&mut header.as_bytes().chain(input)) {
        Ok(message) => message.map(Ok),
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            Some(Err(error.to_string().chars().take(200).collect()))
        }
        Err(_) => None,
    }
}

/// Skips to the next `Content-Length`, wherever in a line it is: after a message with a wrong length or
/// none, it follows the rest of that message directly.
fn next_length(input: &mut impl BufRead) -> Option<usize> {
    let mut line = Vec::new();
    loop {
        line.clear();
        input.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some(Ok(length)) = line.rsplit_once("content-length:").map(|(_, digits)| digits.trim().parse())
        {
            return Some(length);
        }
    }
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

pub fn notify(method: &str, params: impl serde::Serialize) -> io::Result<()> {
    send(Notification::new(method.to_owned(), params))
}

/// Answers a message that could not be parsed. Its id is null, which `lsp-server` cannot write.
pub fn reject(cause: &str) -> io::Result<()> {
    let error = json!({"code": ErrorCode::ParseError as i32, "message": cause});
    let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    let mut out = io::stdout().lock();
    write!(out, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    out.flush()
}
