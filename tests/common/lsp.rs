//! A minimal client of the language server.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use super::{PROGRAM, Scratch, items};

/// Only keeps a broken server from hanging the tests.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    server: Child,
    input: ChildStdin,
    output: Receiver<Value>,
    last_id: i64,
}

pub fn uri(scratch: &Scratch, name: &str) -> String {
    url::Url::from_file_path(scratch.path(name)).unwrap().into()
}

impl Client {
    pub fn spawn(scratch: &Scratch) -> Client {
        let mut server = scratch
            .command(PROGRAM)
            .args(["server", "--stdio", "--clientProcessId=1"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (input, mut stdout) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, output) = mpsc::channel();
        // Strict, so that anything but protocol on standard output fails the test.
        std::thread::spawn(move || {
            let mut header = String::new();
            while stdout.read_line(&mut header).unwrap() > 0 && stdout.read_line(&mut header).unwrap() > 0 {
                let length =
                    header.strip_prefix("Content-Length: ").unwrap().strip_suffix("\r\n\r\n").unwrap();
                let mut body = vec![0; length.parse().unwrap()];
                stdout.read_exact(&mut body).unwrap();
                sender.send(serde_json::from_slice(&body).unwrap()).ok();
                header.clear();
            }
        });
        Client { server, input, output, last_id: 0 }
    }

    /// An initialised client, and the server's capabilities.
    pub fn offering(scratch: &Scratch, capabilities: Value) -> (Client, Value) {
        let mut client = Client::spawn(scratch);
        let answer = client.request("initialize", json!({"capabilities": capabilities}));
        client.notify("initialized", json!({}));
        (client, answer["result"]["capabilities"].clone())
    }

    pub fn start(scratch: &Scratch) -> Client {
        Client::offering(scratch, json!({})).0
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &[u8]) {
        self.send_bytes(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send_body(
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string().as_bytes(),
        );
        self.wait_for(|message| message["id"] == id)
    }

    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.output.recv_timeout(PATIENCE).expect("the server fell silent");
            if is_wanted(&message) {
                return message;
            }
        }
    }

    /// The next diagnostics that are published for `uri`.
    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        let message = self
            .wait_for(|it| it["method"] == "textDocument/publishDiagnostics" && it["params"]["uri"] == uri);
        items(&message["params"]["diagnostics"]).to_vec()
    }

    pub fn open(&mut self, uri: &str, text: &str) -> Vec<Value> {
        let document = json!({"uri": uri, "languageId": "scala", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.diagnostics(uri)
    }

    pub fn change(&mut self, uri: &str, change: Value) -> Vec<Value> {
        let params = json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": [change]});
        self.notify("textDocument/didChange", params);
        self.diagnostics(uri)
    }

    pub fn actions(&mut self, uri: &str, line: usize, only: Value) -> Vec<Value> {
        let at = json!({"line": line, "character": 0});
        let context = json!({"diagnostics": [], "only": only});
        let params =
            json!({"textDocument": {"uri": uri}, "range": {"start": at, "end": at}, "context": context});
        items(&self.request("textDocument/codeAction", params)["result"]).to_vec()
    }

    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

/// `text` after a code action, for a client that counts in UTF-16.
pub fn apply(text: &str, action: &Value, uri: &str) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    let offset = |position: &Value| {
        let lines = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        lines.flat_map(str::encode_utf16).count() + position["character"].as_u64().unwrap() as usize
    };
    for edit in items(&action["edit"]["changes"][uri]).iter().rev() {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        units.splice(range, super::text(&edit["newText"]).encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}
