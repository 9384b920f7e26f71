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
use document::Unit;
use loaded::Doubt;
use transport::{notify, send};
use workspace::{Client, Workspace};

/// How long typing must pause before the other open files, which may call the edited one, are checked.
const PAUSE: Duration = Duration::from_millis(300);

enum State {
    New,
    Running(Box<Workspace>),
    ShutDown,
}

/// Serves one client. Returns whether that sent `shutdown` before it left.
pub fn run() -> io::Result<bool> {
    let (incoming, mut state) = (transport::listen(), State::New);
    loop {
        // Checking waits until no message does, so a burst of keystrokes is checked once.
        let mut next = incoming.try_recv().ok();
        if let (None, State::Running(workspace)) = (&next, &mut state) {
            workspace.publish_edited()?;
            match incoming.recv_timeout(PAUSE) {
                Err(RecvTimeoutError::Timeout) => workspace.publish_affected()?,
                received => next = received.ok(),
            }
        }
        match (next.or_else(|| incoming.recv().ok()), &mut state) {
            (None, _) => break,
            (Some(Err(cause)), _) => transport::reject(&cause)?,
            (Some(Ok(Message::Request(request))), state) => send(answer(state, request)?)?,
            (Some(Ok(Message::Notification(it))), _) if it.method == "exit" => break,
            (Some(Ok(Message::Notification(it))), State::Running(workspace)) => take(workspace, it)?,
            (Some(Ok(_)), _) => {}
        }
    }
    Ok(matches!(state, State::ShutDown))
}

fn answer(state: &mut State, Request { id, method, params }: Request) -> io::Result<Response> {
    // A client that sends an edit and then a request sees the edit's diagnostics before the answer.
    if let State::Running(workspace) = state {
        workspace.publish_edited()?;
    }
    let outcome = match (&mut *state, method.as_str()) {
        (State::New, "initialize") => Ok(initialize(state, &params["capabilities"])),
        (State::New, _) => Err((ErrorCode::ServerNotInitialized, "`initialize` must come first".into())),
        (State::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server is shut down".into())),
        (_, "initialize") => Err((ErrorCode::InvalidRequest, "already initialized".into())),
        (_, "shutdown") => {
            *state = State::ShutDown;
            Ok(Value::Null)
        }
        (State::Running(workspace), "textDocument/codeAction") => match parse(params) {
            Ok(request) => Ok(workspace.code_actions(&request)?.into()),
            Err(error) => Err(error),
        },
        (State::Running(workspace), "textDocument/hover") => {
            parse(params).map(|at| json!(workspace.hover(&at)))
        }
        _ => Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    };
    Ok(match outcome {
        Ok(result) => Response::new_ok(id, result),
        Err((code, message)) => Response::new_err(id, code as i32, message),
    })
}

/// Reads only the capabilities that matter, so an oddity among a client's others does no harm.
fn initialize(state: &mut State, client: &Value) -> Value {
    let known = [("utf-8", Unit::Byte), ("utf-16", Unit::Utf16), ("utf-32", Unit::Character)];
    let mut offered = client["general"]["positionEncodings"].as_array().into_iter().flatten();
    let agreed = offered.find_map(|offer| known.into_iter().find(|(name, _)| offer == name));
    let (encoding, unit) = agreed.unwrap_or(("utf-16", Unit::Utf16));
    let can_watch_files = client["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
    let takes_versions = client["workspace"]["workspaceEdit"]["documentChanges"] == true;
    *state = State::Running(Box::new(Workspace::new(Client { unit, can_watch_files, takes_versions })));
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

fn take(workspace: &mut Workspace, Notification { method, params }: Notification) -> io::Result<()> {
    let taken = match method.as_str() {
        "initialized" if workspace.client.can_watch_files => return watch_files(),
        "textDocument/didOpen" => parse(params).map(|params| workspace.open(params)),
        "textDocument/didChange" => parse(params).map(|params| workspace.change(params)),
        "textDocument/didSave" => parse(params).map(|params| workspace.save(params)),
        "textDocument/didClose" => parse(params).map(|params| workspace.close(params)),
        "workspace/didChangeWatchedFiles" => parse(params).map(|params| workspace.change_on_disk(&params)),
        "workspace/didChangeConfiguration" => {
            workspace.doubt(Doubt::Reported);
            Ok(())
        }
        _ => Ok(()),
    };
    taken.or_else(|(_, cause)| {
        let message = format!("`{method}` was ignored: {cause}");
        notify("window/logMessage", lsp::LogMessageParams { kind: lsp::MessageType::Error, message })
    })
}

fn parse<P: DeserializeOwned>(params: Value) -> Result<P, (ErrorCode, String)> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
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
