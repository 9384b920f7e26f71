//! Checks that reading a file item by item loses no code, and gives the trees that one parse of all of it gives.

use std::path::Path;

use super::outline::Template;
use super::scan::Code;
use super::tree::{Expr, Kind, Role};
use super::{File, ItemKind, TemplateKind, parser};
use crate::source::Span;

fn is_broken(expr: &Expr) -> bool {
    matches!(expr.kind, Kind::Broken(_))
}

/// The statements of one parse of all of `text`, which `file` was made from.
fn parse_whole(text: &str, file: &File) -> Vec<Expr> {
    let all = Span::new(0, text.len());
    parser::statements(Code::of(text.to_owned()).laid_out(), all, file.indentation_of(all))
}

/// A package has no header. That of an `enum` is known to be lost, since the grammar takes none without its body.
fn has_header(file: &File, template: &Template) -> bool {
    template.kind != TemplateKind::Package && !file.text()[..template.name.start].trim_end().ends_with("enum")
}

/// Each class header and each statement in `statements`, printed, with its offset. Imports are left out.
fn pieces_of_whole(statements: Vec<Expr>, file: &File) -> Vec<(usize, String)> {
    let mut pieces = Vec::new();
    for statement in statements {
        let start = statement.span.start;
        let template = file.templates()[1..].iter().find(|template| template.span.start == start);
        match (statement.kind, template) {
            (Kind::Class(mut class), Some(template)) => {
                let body = class.body.extract_if(.., |part| !template.header.contains(part.span)).collect();
                class.self_name = None;
                if has_header(file, template) {
                    pieces.push((start, format!("{class:?}")));
                }
                pieces.extend(pieces_of_whole(body, file));
            }
            (Kind::Class(_), None) if file.slice(statement.span).starts_with("package") => {}
            (Kind::Import(_) | Kind::TypeAlias(..), _) => {}
            (kind, _) => pieces.push((start, format!("{:?}", Expr { span: statement.span, kind }))),
        }
    }
    pieces
}

/// The same from the file's own templates and items.
fn pieces_by_item(file: &File) -> Vec<(usize, String)> {
    let classes = file.templates().iter().enumerate().filter(|(_, it)| has_header(file, it));
    let headers = classes.map(|(id, template)| (template.span.start, format!("{:?}", file.header(id))));
    let statements = code(file).filter(|it| !matches!(it.kind, Kind::Import(_) | Kind::TypeAlias(..)));
    let mut pieces: Vec<_> = headers.chain(statements.map(|it| (it.span.start, format!("{it:?}")))).collect();
    pieces.sort();
    pieces
}

/// The file of `text`, which must have no syntax error, no code without a tree, and the trees of a whole parse.
#[track_caller]
fn read(text: &str) -> File {
    let file = File::new(text.to_owned());
    let is_lost = |expr: &Expr| is_broken(expr) || matches!(expr.kind, Kind::Unmodelled(_));
    assert!(find(&file, is_lost).is_none(), "{text}");
    assert_eq!(pieces_by_item(&file), pieces_of_whole(parse_whole(text, &file), &file), "{text}");
    file
}

/// The statements of the items that are said to hold code.
fn code(file: &File) -> impl Iterator<Item = &Expr> {
    let items = (0..file.items().len()).filter(|&item| file.items()[item].kind != ItemKind::Import);
    items.flat_map(|item| file.statements(item))
}

fn find(file: &File, test: impl Fn(&Expr) -> bool) -> Option<&Expr> {
    code(file).find_map(|statement| statement.find(&test))
}

fn uses(file: &File, wanted: &str) -> bool {
    code(file).flat_map(Expr::free_names).any(|(name, _)| name == wanted)
}

#[track_caller]
fn assert_each_uses_it(texts: &[&str]) {
    for text in texts {
        assert!(uses(&read(text), "it"), "{text}");
    }
}

#[test]
fn the_items_of_the_corpus_have_the_trees_of_a_whole_parse() {
    let corpus = ignore::Walk::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus"));
    let paths = corpus.map(|entry| entry.unwrap().into_path());
    let (mut compared, mut different) = (0, Vec::new());
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "scala" || it == "sc")) {
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        let file = File::new(text.clone());
        let whole = parse_whole(&text, &file);
        // Where the dialect must be guessed, that guess is made for each item.
        if whole.iter().any(is_broken) || file.ambiguous_statement(Span::new(0, text.len())).is_some() {
            continue;
        }
        compared += 1;
        if pieces_by_item(&file) != pieces_of_whole(whole, &file) {
            different.push(path);
        }
    }
    assert!(different.is_empty(), "{different:?}");
    assert!(compared > 600, "only {compared} files were compared");
}

#[test]
fn every_mention_of_a_name_is_in_the_tree() {
    assert_each_uses_it(&[
        "x match { case `it` => 1 }",
        "x match { case 1 | it.Key => 1 }",
        "x match { case Some(y @ it.Parts(_, _)) => 1 }",
        "val it.Parts(a, b) = x",
        "for (it.Parts(a) <- xs) yield a",
        "def f =\n  for\n    case (a, b) <- xs\n    c = a\n    if it(c)\n  yield b",
        "given order(using n: Int): Ordering[Int] = it(n)",
        "given Order(it) with { def n = 1 }",
        "def f = new A(1) with B(it)",
        "def f = new A(1)(2)(it) { def g = 1 }",
        "def f = new A(1)(2)(it)",
        "def f = new { val n = it } with A",
        "def f = { class A(n: Int = it) }",
        "def f = { class A extends { val n = it } with B { def g = 1 } }",
        "def f = { enum E(n: Int) { case A extends E(it) } }",
        "enum E(n: Int) {\n  case A, B\n  case C(m: Int) extends E(it)\n}",
        "def f = { import it.value._; g }",
        "def f = new A { export it.value }",
        "def f = new it.Inner",
        "def f = it :: xs",
        "def f = ${it}",
        "def f = g(using = it)",
        "x match {\ncase extension: A =>\nit(extension)\nextension\ncase other => other\n}",
        "def f = inline\"a$it\"",
        "def f = g('val, it: Path => Boolean)",
        "def f = <a href={it} title='\"'>it's (a // b {{</a>",
        "def f = <a><!-- { --><![CDATA[ \" ]]>{ /* } */ it }</a>\n<b/>",
        "extension (n: Int) {\n  def g: Int\n  def f = it\n}",
    ]);
}

#[test]
fn patterns_and_self_types_bind_their_names() {
    for text in [
        "x match { case <a>{it}</a> => it }",
        "x match { case s\"a$it\" => it }",
        "x match { case Seq(a, it*) => it }",
        "def f = new A { it: B => g(it) }",
        "given order(using it: Int): Ordering[Int] = g(it)",
    ] {
        assert!(!uses(&read(text), "it"), "{text}");
    }
}

#[test]
fn code_is_never_part_of_an_import_or_a_header() {
    let heads = [
        "import a.b._",
        "import a.*",
        "import a.{b, c}",
        "type T = Int",
        "case class R(n: Int)",
        "object O",
        "class C extends D(1)",
    ];
    let statements =
        ["\n\n(1 to 2).map(it)", "\n    it()", "; (it)", "\n\n!it", "\nend(it)", "\ndo { it } while (x)"];
    for head in heads {
        for statement in statements {
            assert_each_uses_it(&[&format!("object A {{\n{head}{statement}\n}}")]);
        }
    }
    assert_each_uses_it(&[
        "import a.b\n{ it }",
        "export(it)",
        "enum.foreach { it }",
        "open(it)",
        "while (x) {\n}\ndo {\n}\nwhile (it)",
        "object A:\n  xs.foreach: x =>\n    it(x)",
    ]);
}

#[test]
fn a_header_may_take_several_lines() {
    let file =
        read("case class A\n(\n  n: Int\n)\nclass B\n  private (n: Int)\n  extends C\n{\n  def f = 1\n}");
    assert_eq!((file.templates().len(), file.items().len()), (3, 1));
    assert_eq!((file.header(1).parameters.len(), file.header(2).parameters.len()), (1, 1));
}

#[test]
fn a_typed_parameter_needs_no_brackets_in_a_block() {
    for body in [
        "g { x: Row => a(x); b(x) }",
        "g { implicit x: Row =>\nval y = x\nb(x) }",
        "{ a()\nx: Row =>\nval y = x\nb(x) }",
        "g { n: Int => x:Row=>val y = x; b(x) }",
        "g { n => x: Row => a(n)\nb(x) }",
        "m match { case 1 => x: Row ⇒ a(x)\nb(x)\ncase _ => c }",
    ] {
        let file = read(&format!("def f = {body}"));
        let takes_row = |expr: &Expr| match &expr.kind {
            Kind::Lambda(function) => {
                function.parameters[0].declared.as_ref().is_some_and(|ty| ty.name == "Row")
            }
            _ => false,
        };
        let lambda = find(&file, takes_row).unwrap_or_else(|| panic!("{body}"));
        assert!(file.slice(lambda.span).ends_with("b(x)") && !uses(&file, "x"), "{body}");
    }
}

#[test]
fn the_queries_find_each_spelling_and_its_name() {
    for (text, binding) in [
        ("val b = sc.broadcast(x)", Some("b")),
        ("var `b` = sc.`broadcast`[Int](x)", Some("b")),
        ("val b = sc broadcast x", Some("b")),
        ("this.b = broadcast[Int](x)", Some("b")),
        ("f(table = sc.broadcast(x))", None),
    ] {
        let file = read(text);
        let acquires = |expr: &Expr| expr.as_call().is_some_and(|call| call.role == Role::Broadcast);
        let call = find(&file, acquires).and_then(Expr::as_call).unwrap_or_else(|| panic!("{text}"));
        assert_eq!(call.binding.as_deref(), binding, "{text}");
    }
    for text in ["b.destroy()", "b.`unpersist`", "b unpersist true", "b destroy"] {
        let releases = |expr: &Expr| expr.as_call().is_some_and(|call| matches!(call.role, Role::Release(_)));
        assert!(find(&read(text), releases).is_some(), "{text}");
    }
}

#[test]
fn each_name_that_an_item_defines_leads_to_it() {
    for text in [
        "val (a, it) = x",
        "val a, it = x",
        "val Some(it) = x",
        "given it: A = x",
        "extension (n: Int) { def it = n }",
    ] {
        assert_eq!(read(text).items_defining("it"), [0], "{text}");
    }
}

#[test]
fn what_is_never_closed_is_told_and_hides_no_code() {
    for opening in ["/** data/*.csv */", "/* open", "\"\"\"open", "s\"${open", "<a>open"] {
        let file = File::new(format!("val a = 1 + {opening} 2\ndef f = it\n"));
        assert_eq!(
            file.unclosed().map(|span| span.start),
            Some(12 + usize::from(opening.starts_with('s'))),
            "{opening}"
        );
        assert!(file.text().ends_with("\ndef f = it\n"), "{opening}");
    }
}

#[test]
fn only_scala_cells_are_code() {
    let text = "// MAGIC %md\n// MAGIC %scala prose\n\n// COMMAND ----------\n\n// MAGIC %scala\n// MAGIC\n// MAGIC it() // note\n\n// COMMAND ----------\nplain()";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let file = read(&text);
        assert_eq!(file.text().split_whitespace().collect::<Vec<_>>(), ["it()", "plain()"]);
        let is_magic = |word: &str| file.is_magic(text.find(word).unwrap());
        assert_eq!((is_magic("it()"), is_magic("prose"), is_magic("plain")), (true, false, false));
    }
}
