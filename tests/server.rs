//! The language server, over its real standard streams.

use crate::common::lsp::{Client, apply, uri};
use crate::common::*;
use serde_json::{Value, json};

fn rules(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| text(&diagnostic["code"])).collect()
}

fn titled<'a>(actions: &'a [Value], start: &str) -> &'a Value {
    actions.iter().find(|it| text(&it["title"]).starts_with(start)).unwrap_or_else(|| panic!("{actions:?}"))
}

#[test]
fn diagnostics_follow_the_unsaved_text() {
    let scratch = Scratch::with(&[("a b é/A.scala", CLEAN)]);
    let (mut client, file) = (Client::start(&scratch), uri(&scratch, "a b é/A.scala"));
    let opened = client.open(&file, WARNING);
    assert_eq!((rules(&opened), &opened[0]["severity"]), (vec!["leak-on-exception"], &json!(2)));
    let related = items(&opened[0]["relatedInformation"]);
    assert!(
        related
            .iter()
            .any(|it| it["location"]["uri"] == file && it["location"]["range"]["start"]["line"] == 5)
    );

    let release = json!({"start": {"line": 6, "character": 0}, "end": {"line": 6, "character": 999}});
    assert_eq!(rules(&client.change(&file, json!({"range": release, "text": ""}))), ["leak"]);
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": file}}));
    assert_eq!(rules(&client.diagnostics(&file)), NONE);
    assert_eq!(rules(&client.open("untitled:Untitled-1", LEAK)), ["leak"]);

    assert_eq!(client.request("shutdown", Value::Null)["result"], Value::Null);
    assert_eq!(client.request("shutdown", Value::Null)["error"]["code"], -32600);
    assert_eq!(client.exit(), Some(0));
}

#[test]
fn columns_are_counted_as_agreed() {
    let scratch = Scratch::with(&[]);
    let source = LEAK.replace("    val table", "/* é🎉 */ val table");
    for (offer, agreed, column) in [
        (json!(null), "utf-16", 22),
        (json!(["x", "utf-8", "utf-16"]), "utf-8", 25),
        (json!(["utf-32"]), "utf-32", 21),
    ] {
        let (mut client, server) =
            Client::offering(&scratch, json!({"general": {"positionEncodings": offer}}));
        assert_eq!(server["positionEncoding"], agreed);
        let found =
            client.open(&uri(&scratch, "A.scala"), &format!("\u{FEFF}{}", source.replace('\n', "\r\n")));
        assert_eq!(found[0]["range"]["start"], json!({"line": 4, "character": column}));
    }
}

#[test]
fn each_action_removes_the_finding() {
    let scratch = Scratch::with(&[]);
    let source = LEAK.replace("    sc.par", "    /* 🎉 */ sc.par").replace("    val", "    /* 🎉 */ val");
    let fixed = scratch.feed(&["--fix", "-"], &source).out;
    let (mut client, file) = (Client::start(&scratch), uri(&scratch, "A.scala"));
    client.open(&file, &source);
    assert_eq!(client.actions(&file, 0, Value::Null), Vec::<Value>::new());

    let actions = client.actions(&file, 4, Value::Null);
    assert_eq!(apply(&source, titled(&actions, "Fix: "), &file), fixed);
    assert_eq!(apply(&source, titled(&actions, "Apply all"), &file), fixed);
    let suppressed = apply(&source, titled(&actions, "Suppress `leak`"), &file);
    assert!(suppressed.contains("{\n    // broadcast-lint: ignore[leak]\n    /* 🎉 */ val"), "{suppressed}");
    for text in [fixed, suppressed] {
        assert_eq!(rules(&client.change(&file, json!({"text": text}))), NONE);
    }
}

#[test]
fn an_unsafe_fix_is_marked_and_is_no_part_of_fix_all() {
    let scratch = Scratch::with(&[]);
    let source = format!("{UNPERSISTED}{LEAK}");
    let (mut client, file) = (Client::start(&scratch), uri(&scratch, "A.scala"));
    let found = client.open(&file, &source);
    assert!(text(&found[0]["message"]).contains("(unsafe fix available)"), "{found:?}");
    assert!(text(&found[1]["message"]).contains("(safe fix available)"), "{found:?}");

    let line = found[0]["range"]["start"]["line"].as_u64().unwrap();
    let actions = client.actions(&file, line as _, Value::Null);
    let quick = titled(&actions, "Unsafe fix: ");
    assert_eq!((&quick["kind"], &quick["isPreferred"]), (&json!("quickfix"), &json!(false)));
    assert_eq!(apply(&source, quick, &file), source.replace("unpersist", "destroy"));
    let all = apply(&source, titled(&actions, "Apply all"), &file);
    assert!(all.starts_with(UNPERSISTED) && all.contains("destroy"), "{all}");
}

#[test]
fn fix_all_can_be_asked_for_alone() {
    let scratch = Scratch::with(&[]);
    let source = format!("{LEAK}{WARNING}");
    let (mut client, file) = (Client::start(&scratch), uri(&scratch, "A.scala"));
    assert_eq!(client.open(&file, &source).len(), 2);
    let actions = client.actions(&file, 0, json!(["source.fixAll"]));
    assert_eq!(actions.len(), 1);
    assert_eq!(apply(&source, &actions[0], &file), scratch.feed(&["--fix", "-"], &source).out);
    assert!(client.actions(&file, 4, json!(["quickfix"])).iter().all(|action| action["kind"] == "quickfix"));
    assert_eq!(client.actions(&file, 4, json!(["refactor"])), Vec::<Value>::new());
}

#[test]
fn an_unsaved_helper_changes_its_callers_findings() {
    let scratch = Scratch::with(&[("Caller.scala", CALLER), ("Cleanup.scala", HELPER)]);
    let mut client = Client::start(&scratch);
    let (caller, helper) = (uri(&scratch, "Caller.scala"), uri(&scratch, "Cleanup.scala"));
    assert_eq!(rules(&client.open(&caller, CALLER)), NONE);
    client.open(&helper, HELPER);
    assert_eq!(rules(&client.diagnostics(&caller)), NONE);
    client.change(&helper, json!({"text": HELPER.replace("b.destroy()", "println(b.id)")}));
    assert_eq!(rules(&client.diagnostics(&caller)), ["leak"]);
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": helper}}));
    assert_eq!(rules(&client.diagnostics(&caller)), NONE);
}

#[test]
fn a_build_file_marks_the_root_where_there_is_no_repository() {
    let scratch = Scratch::bare();
    scratch.write("util/Cleanup.scala", HELPER);
    let (mut client, caller) = (Client::start(&scratch), uri(&scratch, "jobs/Caller.scala"));
    assert_eq!(rules(&client.open(&caller, CALLER)), ["leak"]);
    scratch.write("pom.xml", "");
    let created = json!({"changes": [{"uri": uri(&scratch, "pom.xml"), "type": 1}]});
    client.notify("workspace/didChangeWatchedFiles", created);
    assert_eq!(rules(&client.diagnostics(&caller)), NONE);
}

#[test]
fn the_configuration_reloads_and_its_faults_are_shown() {
    let scratch = Scratch::with(&[("A.scala", LEAK)]);
    let watching = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let (mut client, file) = (Client::offering(&scratch, watching).0, uri(&scratch, "A.scala"));
    assert!(client.wait_for(|it| it["method"] == "client/registerCapability").to_string().contains(CONFIG));
    assert_eq!(client.open(&file, LEAK)[0]["severity"], 1);

    let changed = json!({"changes": [{"uri": uri(&scratch, CONFIG), "type": 2}]});
    scratch.write(CONFIG, "rules.leak = \"note\"");
    client.notify("workspace/didChangeWatchedFiles", changed.clone());
    assert_eq!(client.diagnostics(&file)[0]["severity"], 3);

    scratch.write(CONFIG, "\nexlude = []");
    client.notify("workspace/didChangeWatchedFiles", changed);
    let shown = client.wait_for(|it| it["method"] == "window/showMessage");
    assert!(text(&shown["params"]["message"]).contains("broadcast-lint.toml:2: unknown key"), "{shown}");
    assert_eq!(rules(&client.diagnostics(&file)), ["not-analysed"]);

    // Saving does as well, for a client that watches nothing.
    scratch.write(CONFIG, "exclude = [\"A.scala\"]");
    client.notify("textDocument/didSave", json!({"textDocument": {"uri": file}}));
    assert_eq!(rules(&client.diagnostics(&file)), NONE);
}

#[test]
fn half_typed_code_does_not_end_it() {
    let scratch = Scratch::with(&[]);
    let (mut client, file) = (Client::start(&scratch), uri(&scratch, "A.scala"));
    client.open(&file, "");
    for end in 0..WARNING.len() {
        let found = client.change(&file, json!({"text": &WARNING[..end]}));
        assert!(!json!(found).to_string().contains("internal error"), "{}", &WARNING[..end]);
        client.actions(&file, 4, Value::Null);
    }
    assert_eq!(rules(&client.change(&file, json!({"text": LEAK}))), ["leak"]);
}

#[test]
fn malformed_messages_do_not_end_it() {
    let scratch = Scratch::with(&[]);
    let mut client = Client::spawn(&scratch);
    assert_eq!(client.request("textDocument/codeAction", json!({}))["error"]["code"], -32002);
    client.request("initialize", json!({"capabilities": {"general": 7}}));
    for body in [&b"{not json"[..], b"[]", b"\xff\xfe", b""] {
        client.send_body(body);
        assert_eq!(client.wait_for(|it| it.get("error").is_some())["error"]["code"], -32700);
    }
    client.send_bytes(b"Content-Length: many\r\n\r\n{}");
    client.send_bytes(b"Content-Length: 2\r\n\r\n{\"longer\": \"than announced\"}");
    client.send_bytes(b"Content-Length: 99999999999999999\r\n\r\n");
    client.notify("textDocument/didOpen", json!({"textDocument": 1}));
    assert_eq!(client.request("textDocument/codeAction", json!([]))["error"]["code"], -32602);
    assert_eq!(client.request("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(client.actions("file:///never/opened.scala", 0, Value::Null), Vec::<Value>::new());

    let file = uri(&scratch, "A.scala");
    assert_eq!(rules(&client.open(&file, LEAK)), ["leak"]);
    assert_eq!(client.actions(&file, 9999, Value::Null), Vec::<Value>::new());
    assert_eq!(client.exit(), Some(1), "`exit` came without `shutdown`");
}

#[test]
fn hover_tells_the_fate_and_whether_it_repeats() {
    let scratch = Scratch::with(&[]);
    let (mut client, file) = (Client::start(&scratch), uri(&scratch, "A.scala"));
    client.open(&file, &LEAK.replace("Long = {", "Unit = while (sc.isLocal) {"));
    let mut hover = |line: usize, character: usize| {
        let params =
            json!({"textDocument": {"uri": file}, "position": {"line": line, "character": character}});
        client.request("textDocument/hover", params)["result"]["contents"]["value"].clone()
    };
    let on_name = hover(4, 9);
    assert!(text(&on_name).contains("Fate: leak. ") && text(&on_name).contains("Repeats: yes"), "{on_name}");
    assert_eq!([hover(4, 22), hover(4, 5), hover(99, 0)], [on_name, Value::Null, Value::Null]);
}

#[test]
fn a_cache_has_its_finding_and_its_hover_if_the_configuration_asks() {
    let scratch = Scratch::with(&[("broadcast-lint.toml", "caches = true")]);
    let (mut client, file) = (Client::start(&scratch), uri(&scratch, "A.scala"));
    assert_eq!(rules(&client.open(&file, CACHE)), ["cache-leak"]);
    let params = json!({"textDocument": {"uri": file}, "position": {"line": 2, "character": 9}});
    let hover = &client.request("textDocument/hover", params)["result"]["contents"]["value"];
    assert!(text(hover).starts_with("Cache paid in Job.run\nFate: cache-leak."), "{hover}");
}

#[test]
fn an_edit_names_its_version_for_a_client_that_can_check_it() {
    let scratch = Scratch::with(&[]);
    let offer = json!({"workspace": {"workspaceEdit": {"documentChanges": true}}});
    let (mut client, file) = (Client::offering(&scratch, offer).0, uri(&scratch, "A.scala"));
    client.open(&file, CLEAN);
    client.change(&file, json!({"text": LEAK}));
    let actions = client.actions(&file, 4, Value::Null);
    assert_eq!(actions.len(), 3);
    for action in actions {
        assert_eq!(action["edit"]["documentChanges"][0]["textDocument"], json!({"uri": file, "version": 2}));
    }
}

#[test]
fn no_fix_outlasts_a_change_to_a_helper() {
    let idle = HELPER.replace("b.destroy()", "()");
    let files = [("app/Caller.scala", CALLER), ("app/broadcast-lint.toml", ""), ("Cleanup.scala", &idle)];
    let scratch = Scratch::with(&files);
    let mut client = Client::start(&scratch);
    let (caller, helper) = (uri(&scratch, "app/Caller.scala"), uri(&scratch, "Cleanup.scala"));
    client.open(&helper, &idle);
    client.open(&caller, CALLER);
    titled(&client.actions(&caller, 5, Value::Null), "Fix: ");
    client.change(&helper, json!({"text": HELPER}));
    assert_eq!(client.actions(&caller, 5, Value::Null), Vec::<Value>::new());
}

/// A project with so many files that the server leaves most of them until typing pauses.
fn large_project(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    (0..1001).for_each(|index| scratch.write(format!("other/Other{index}.scala"), "object Other"));
    scratch
}

#[test]
fn a_save_sees_a_helper_that_changed_on_disk() {
    let files = [("Caller.scala", CALLER), ("Cleanup.scala", HELPER)];
    for scratch in [Scratch::with(&files), large_project(&files)] {
        let (mut client, caller) = (Client::start(&scratch), uri(&scratch, "Caller.scala"));
        assert_eq!(rules(&client.open(&caller, CALLER)), NONE);
        scratch.write("Cleanup.scala", HELPER.replace("b.destroy()", "println(b.id)"));
        client.notify("textDocument/didSave", json!({"textDocument": {"uri": caller}}));
        assert_eq!(rules(&client.diagnostics(&caller)), ["leak"]);
    }
}

#[test]
fn a_large_project_sees_a_new_helper_after_a_pause_and_before_any_fix() {
    let saved = |file: &str| json!({"textDocument": {"uri": file}});
    let scratch = large_project(&[("Caller.scala", CALLER), ("Cleanup.scala", "object Empty")]);
    let (mut client, caller) = (Client::start(&scratch), uri(&scratch, "Caller.scala"));
    assert_eq!(rules(&client.open(&caller, CALLER)), ["leak"]);
    scratch.write("New.scala", HELPER);
    client.notify("textDocument/didSave", saved(&caller));
    while !client.diagnostics(&caller).is_empty() {}

    scratch.write("New.scala", HELPER.replace("b.destroy()", "()"));
    client.notify("textDocument/didSave", saved(&caller));
    titled(&client.actions(&caller, 5, Value::Null), "Fix: ");
    // A second definition releases it, so the fix that the first allowed is gone.
    scratch.write("Cleanup.scala", HELPER);
    client.notify("textDocument/didSave", saved(&caller));
    let actions = client.actions(&caller, 5, Value::Null);
    assert!(actions.is_empty(), "the finding is gone too: {actions:?}");
}

#[test]
fn a_file_that_changed_on_disk_before_it_was_opened_is_surveyed_anew() {
    let factory = "object Tables { def make(sc: org.apache.spark.SparkContext) = sc.broadcast(Set(1, 2)) }";
    let scratch = Scratch::with(&[("Tables.scala", factory), ("Job.scala", "object Job")]);
    let (mut client, job) =
        (Client::start(&scratch), LEAK.replace("sc.broadcast(Set(1, 2))", "Tables.make(sc)"));
    client.open(&uri(&scratch, "Tables.scala"), factory);
    scratch.write("Job.scala", &job);
    assert_eq!(rules(&client.open(&uri(&scratch, "Job.scala"), &job)), ["leak"]);
}

#[test]
fn a_save_shows_what_other_files_make_of_the_saved_one() {
    let relay = "object Relay { def make(sc: org.apache.spark.SparkContext) = Tables.fresh(sc) }";
    let with = |value| {
        let job = LEAK.replace("sc.broadcast(Set(1, 2))", "Relay.make(sc)");
        format!("{job}object Tables {{ def fresh(sc: org.apache.spark.SparkContext) = {value} }}\n")
    };
    let (fresh, shared) = (with("sc.broadcast(Set(1))"), with("Library.shared"));
    let files = [("Relay.scala", relay), ("Job.scala", &fresh)];
    for scratch in [Scratch::with(&files), large_project(&files)] {
        let (mut client, job) = (Client::start(&scratch), uri(&scratch, "Job.scala"));
        assert_eq!(rules(&client.open(&job, &fresh)), ["leak"]);
        client.change(&job, json!({"text": shared}));
        client.notify("textDocument/didSave", json!({"textDocument": {"uri": job}}));
        while !client.diagnostics(&job).is_empty() {}
    }
}

#[test]
fn a_reported_change_is_read_though_the_size_and_the_time_are_the_same() {
    let scratch = Scratch::with(&[("Caller.scala", CALLER), ("Cleanup.scala", HELPER)]);
    let (mut client, caller) = (Client::start(&scratch), uri(&scratch, "Caller.scala"));
    assert_eq!(rules(&client.open(&caller, CALLER)), NONE);
    let helper = std::fs::File::options().write(true).open(scratch.path("Cleanup.scala")).unwrap();
    let time = helper.metadata().unwrap().modified().unwrap();
    scratch.write("Cleanup.scala", HELPER.replace("b.destroy()", "print(b.id)"));
    helper.set_modified(time).unwrap();
    let changes = json!([{"uri": uri(&scratch, "Cleanup.scala"), "type": 2}]);
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    assert_eq!(rules(&client.diagnostics(&caller)), ["leak"]);
}

#[test]
fn a_file_is_named_as_the_client_spelled_it() {
    let scratch = Scratch::with(&[]);
    let (mut client, file) = (Client::start(&scratch), uri(&scratch, "x") + "/../é b.scala");
    assert_eq!(client.open(&file, WARNING)[0]["relatedInformation"][0]["location"]["uri"], file);
    assert!(client.actions(&file, 4, Value::Null)[0]["edit"]["changes"][&file].is_array());
}

#[test]
fn another_servers_diagnostics_do_not_spoil_a_request() {
    let scratch = Scratch::with(&[]);
    let (mut client, file) = (Client::start(&scratch), uri(&scratch, "A.scala"));
    client.open(&file, LEAK);
    let at = json!({"line": 4, "character": 0});
    let context = json!({"diagnostics": [{"severity": "high"}, null], "triggerKind": 9});
    let params =
        json!({"textDocument": {"uri": file}, "range": {"start": at, "end": at}, "context": context});
    titled(items(&client.request("textDocument/codeAction", params)["result"]), "Fix: ");
}

#[test]
fn the_files_of_metals_are_left_alone() {
    let scratch = Scratch::with(&[]);
    let (mut client, own) = (Client::start(&scratch), uri(&scratch, "A.scala"));
    let library = uri(&scratch, ".metals/readonly/Job.scala");
    client.open(&own, CLEAN);
    let document = json!({"uri": library, "languageId": "scala", "version": 1, "text": LEAK});
    client.notify("textDocument/didOpen", json!({"textDocument": document}));
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": library, "type": 1}]}));
    client.send_body(br#"{"jsonrpc": "2.0", "id": "last", "method": "shutdown"}"#);
    assert_eq!(client.wait_for(|_| true)["id"], "last", "nothing is published first");
}

#[test]
fn a_suppression_goes_above_a_string_and_not_into_it() {
    let scratch = Scratch::with(&[]);
    let (mut client, file) = (Client::start(&scratch), uri(&scratch, "A.scala"));
    for statement in [
        "println(\"\"\"one\n  two\"\"\" + sc.broadcast(1).value)",
        "println(s\"\"\"one\n  ${sc.broadcast(1).value}\"\"\")",
        "val table = /* one\n  two */ sc.broadcast(1)",
    ] {
        let source = format!(
            "object A {{\n  def run(sc: org.apache.spark.SparkContext): Unit = {{\n{statement}\n}}}}"
        );
        assert!(rules(&client.open(&file, &source)).contains(&"leak"));
        let suppressed =
            apply(&source, titled(&client.actions(&file, 3, Value::Null), "Suppress `leak`"), &file);
        assert!(suppressed.contains(&format!("ignore[leak]\n{statement}")), "{suppressed}");
        assert!(!rules(&client.change(&file, json!({"text": suppressed}))).contains(&"leak"));
    }
}
