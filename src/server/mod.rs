//! The language server: its life cycle, and which message leads to what.

mod actions;
mod document;
mod hover;
mod loaded;
mod transport;
mod workspace;

use std::io;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::project::{BUILD_FILES, CONFIG_FILE};
use crate::report::Unit;
use transport::{Incoming, notify, send};
use workspace::Workspace;

/// How long typing must pause before the other open files, which may call the edited one, are checked.
const PAUSE: Duration = Duration::from_millis(300);

pub enum Ending {
    Orderly,
    /// The client left without `shutdown`.
    Abrupt,
}

enum State {
    New,
    Running(Box<Workspace>),
    ShutDown,
}

struct Server {
    state: State,
    can_watch_files: bool,
}

pub fn run() -> io::Result<Ending> {
    let incoming = transport::listen();
    let mut server = Server { state: State::New, can_watch_files: false };
    loop {
        // Checking waits until no message does, so a burst of keystrokes is checked once.
        let next = match (incoming.try_recv(), &mut server.state) {
            (Ok(next), _) => Some(next),
            (Err(_), State::Running(workspace)) => {
                workspace.publish_edited()?;
                match incoming.recv_timeout(PAUSE) {
                    Err(RecvTimeoutError::Timeout) => {
                        workspace.publish_affected()?;
                        incoming.recv().ok()
                    }
                    received => received.ok(),
                }
            }
            (Err(_), _) => incoming.recv().ok(),
        };
        match next {
            None => break,
            Some(Incoming::Malformed(cause)) => transport::reject(&cause)?,
            Some(Incoming::Message(Message::Request(request))) => send(server.answer(request)?)?,
            Some(Incoming::Message(Message::Notification(it))) if it.method == "exit" => break,
            Some(Incoming::Message(Message::Notification(it))) => server.take(it)?,
            Some(Incoming::Message(Message::Response(_))) => {}
        }
    }
    Ok(if matches!(server.state, State::ShutDown) { Ending::Orderly } else { Ending::Abrupt })
}

impl Server {
    fn answer(&mut self, Request { id, method, params }: Request) -> io::Result<Response> {
        // A client that sends an edit and then a request sees the edit's diagnostics before the answer.
        if let State::Running(workspace) = &mut self.state {
            workspace.publish_edited()?;
        }
        let outcome = match (&mut self.state, method.as_str()) {
            (State::New, "initialize") => Ok(self.initialize(&params)),
            (State::New, _) => Err((ErrorCode::ServerNotInitialized, "`initialize` must come first".into())),
            (State::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server is shut down".into())),
            (State::Running(_), "initialize") => {
                Err((ErrorCode::InvalidRequest, "already initialized".into()))
            }
            (State::Running(_), "shutdown") => {
                self.state = State::ShutDown;
                Ok(Value::Null)
            }
            (State::Running(workspace), "textDocument/codeAction") => match parse(params) {
                Ok(request) => Ok(json!(workspace.code_actions(&request)?)),
                Err(cause) => Err((ErrorCode::InvalidParams, cause)),
            },
            (State::Running(workspace), "textDocument/hover") => parse(params)
                .map(|params| json!(workspace.hover(&params)))
                .map_err(|cause| (ErrorCode::InvalidParams, cause)),
            (State::Running(_), _) => {
                Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported")))
            }
        };
        Ok(match outcome {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        })
    }

    /// Reads only the capabilities that matter, so an oddity among a client's others does no harm.
    fn initialize(&mut self, params: &Value) -> Value {
        let client = &params["capabilities"];
        self.can_watch_files = client["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
        let known = [("utf-8", Unit::Byte), ("utf-16", Unit::Utf16), ("utf-32", Unit::Character)];
        let mut offered = client["general"]["positionEncodings"].as_array().into_iter().flatten();
        let agreed = offered.find_map(|offer| known.into_iter().find(|(name, _)| offer == name));
        let (encoding, unit) = agreed.unwrap_or(("utf-16", Unit::Utf16));
        let takes_versions = client["workspace"]["workspaceEdit"]["documentChanges"] == true;
        self.state = State::Running(Box::new(Workspace::new(unit, takes_versions)));
        std::thread::spawn(crate::check::warm_up);
        json!({
            "capabilities": {
                "positionEncoding": encoding,
                "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::Full, "save": true},
                "hoverProvider": true,
                "codeActionProvider": {"codeActionKinds": [actions::QUICK_FIX, actions::FIX_ALL]},
            },
            "serverInfo": {"name": "broadcast-lint", "version": env!("CARGO_PKG_VERSION")},
        })
    }

    fn take(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let State::Running(workspace) = &mut self.state else { return Ok(()) };
        let taken = match method.as_str() {
            "initialized" if self.can_watch_files => return watch_files(),
            "textDocument/didOpen" => parse(params).map(|params| workspace.open(params)),
            "textDocument/didChange" => parse(params).map(|params| workspace.change(params)),
            "textDocument/didClose" => parse(params).map(|params| workspace.close(params)),
            "workspace/didChangeWatchedFiles" => {
                parse(params).map(|params| workspace.change_on_disk(&params))
            }
            "textDocument/didSave" => parse(params).map(|params| workspace.save(params)),
            "workspace/didChangeConfiguration" => {
                workspace.reload();
                Ok(())
            }
            _ => Ok(()),
        };
        taken.or_else(|cause| {
            let message = format!("`{method}` was ignored: {cause}");
            notify("window/logMessage", lsp::LogMessageParams { kind: lsp::MessageType::Error, message })
        })
    }
}

fn parse<P: DeserializeOwned>(params: Value) -> Result<P, String> {
    serde_json::from_value(params).map_err(|error| error.to_string())
}

fn watch_files() -> io::Result<()> {
    let globs = ["*.scala", "*.sc", CONFIG_FILE, "*baseline*.json", ".gitignore"];
    let watchers = Value::from_iter(
        globs.iter().chain(&BUILD_FILES).map(|glob| json!({"globPattern": format!("**/{glob}")})),
    );
    let registration = json!({"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": {"watchers": watchers}});
    let params = json!({"registrations": [registration]});
    send(Request::new("watch".to_owned().into(), "client/registerCapability".into(), params))
}
