//! Finds all the code of a project that may stop a context, by a call graph that goes by names.
//!
//! It starts from each `stop` and `close`, and goes back through whatever names the code that has one. It errs
//! towards yes: in a file that names a class or one of its parents, a method of that class stands for every method of
//! its name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::stop_calls::StopCalls;
use super::store::{Address, address};
use crate::index::mentions;
use crate::model::{self, trusted};
use crate::semantic::{Owner, Symbols, TypeKind};
use crate::source::Span;
use crate::syntax::tree::{Binder, Call, Expr, Kind, Pattern, Role};
use crate::syntax::{File, ItemKind, TemplateKind, with_stack, words};

/// The search reads so many files, counting each as often as it is read. Past that, any name may stop a context.
const MAX_READS: usize = 1024;

/// The files in which a name may mean the definition that stops.
#[derive(Clone, Copy)]
enum Reach<'p> {
    Everywhere,
    File(&'p File),
    /// It is a member of the class or object of this name, which a file must name to get at it.
    Naming(&'p str),
}

impl Reach<'_> {
    fn covers(self, file: &File) -> bool {
        match self {
            Reach::Everywhere => true,
            Reach::File(own) => std::ptr::eq(own, file),
            Reach::Naming(class) => mentions(file.text(), class).next().is_some(),
        }
    }
}

#[derive(Default)]
pub struct Stoppers<'p> {
    names: FxHashMap<&'p str, Vec<Reach<'p>>>,
    /// The members and statements that may stop a context.
    items: FxHashSet<Address>,
    /// The `val`s and local classes whose code may stop a context.
    locals: FxHashSet<Address>,
    /// The `stop` and `close` calls that the search started from.
    calls: FxHashSet<Address>,
    /// Some function value or local class that may get here may stop a context, so any call of an unread one may.
    pub has_function: bool,
    /// Code that runs without being named may stop a context, or the search was cut short.
    pub is_anywhere: bool,
}

impl<'p> Stoppers<'p> {
    /// What the code of `owner` has to reckon with.
    pub fn of(symbols: &Symbols<'p>, owner: Owner<'p>) -> Self {
        let mut search = Search {
            symbols,
            owner,
            found: Stoppers::default(),
            todo: Vec::new(),
            stop_calls: StopCalls::default(),
        };
        search.run();
        search.found
    }

    /// `name`, written in `file`, may mean code that stops a context.
    pub fn has_name(&self, name: &str, file: &File) -> bool {
        self.names.get(name).is_some_and(|reaches| reaches.iter().any(|reach| reach.covers(file)))
    }

    /// `owner` has a member called `name` that may stop a context.
    pub fn has_member(&self, owner: Owner<'p>, name: &str) -> bool {
        let mut items = owner.file.items_defining(name).iter().map(|&item| &owner.file.items()[item]);
        items.any(|item| item.owner == owner.template && self.items.contains(&address(item)))
    }

    pub fn has_local(&self, definition: &Expr) -> bool {
        self.locals.contains(&address(definition))
    }

    /// `expr` itself, apart from its operands, may stop a context.
    pub fn has_expr(&self, expr: &Expr, file: &File) -> bool {
        let extracts = |pattern: &Pattern| self.has_extractor(pattern, file);
        match &expr.kind {
            _ if self.calls.contains(&address(expr)) => true,
            Kind::Name(name) => self.has_name(name, file),
            // `x += y` may stand for `x = x + y`.
            Kind::Call(call) => {
                self.has_name(&call.name, file)
                    || call.name.strip_suffix('=').is_some_and(|it| self.has_name(it, file))
            }
            Kind::New(class) | Kind::Class(class) => {
                class.parents.iter().any(|it| self.has_name(&it.name, file))
            }
            Kind::Match { cases, .. } => cases.iter().any(|case| extracts(&case.pattern)),
            Kind::Try(attempt) => attempt.cases.iter().any(|case| extracts(&case.pattern)),
            Kind::Let(binding) => extracts(&binding.pattern),
            Kind::Lambda(function) => function.parameters.iter().any(|it| extracts(&it.pattern)),
            Kind::Assign { target, .. } => {
                target.last_name().is_some_and(|name| self.has_name(&format!("{name}_="), file))
            }
            _ => false,
        }
    }

    fn has_extractor(&self, pattern: &Pattern, file: &File) -> bool {
        let any = |parts: &[Pattern]| parts.iter().any(|part| self.has_extractor(part, file));
        with_stack(|| match pattern {
            Pattern::Extract(name, parts) => self.has_name(name, file) || any(parts),
            Pattern::Tuple(parts) | Pattern::Each(parts) => any(parts),
            Pattern::Bind(_, inner) | Pattern::Typed(inner, _) => self.has_extractor(inner, file),
            _ => false,
        })
    }
}

struct Search<'s, 'p> {
    symbols: &'s Symbols<'p>,
    owner: Owner<'p>,
    found: Stoppers<'p>,
    /// The names whose users are still to be found.
    todo: Vec<(&'p str, Reach<'p>)>,
    stop_calls: StopCalls<'p>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Position {
    /// It is in code that may be kept for later.
    is_kept: bool,
    /// If it is a function, it is run at once.
    runs_now: bool,
    /// Its value is dropped or used up, so even a lazy collection keeps no function.
    is_consumed: bool,
}

impl<'p> Search<'_, 'p> {
    fn run(&mut self) {
        for word in trusted::STOPPING_WORDS {
            for file in self.symbols.files_naming(self.owner, word) {
                if trusted::may_stop(word)
                    || word == trusted::INTERRUPT
                    || trusted::may_have_a_session(file.text())
                {
                    self.read(file, word);
                }
            }
        }
        let mut reads = 0;
        while let Some((name, reach)) = self.todo.pop() {
            let files = match reach {
                Reach::File(file) => vec![file],
                Reach::Naming(class) => {
                    let mut files = self.symbols.files_naming(self.owner, class);
                    files.retain(|file| {
                        mentions(file.text(), name.trim_end_matches("_=")).next().is_some()
                            || model::is_operator(name)
                    });
                    files
                }
                Reach::Everywhere => self.symbols.files_naming(self.owner, name),
            };
            reads += files.len();
            if reads > MAX_READS {
                self.found.is_anywhere = true;
                return;
            }
            files.into_iter().for_each(|file| self.read(file, name));
        }
    }

    /// Looks at the code of `file` that has `word`.
    fn read(&mut self, file: &'p File, word: &'p str) {
        let word = word.strip_suffix("_=").unwrap_or(word);
        let has_word = |text: &str| {
            let is_word = |it: Span| text[it.range()].trim_matches('`') == word;
            text.contains(word) && (model::is_operator(word) || words(text).any(is_word))
        };
        for (template, it) in file.templates().iter().enumerate() {
            let is_named = it.kind != TemplateKind::Package && file.slice(it.name) != word;
            if is_named && self.found.has_name(word, file) && has_word(file.slice(it.header)) {
                self.add_initializer(Owner { file, template });
            }
        }
        for (id, item) in file.items().iter().enumerate().filter(|(_, it)| has_word(file.slice(it.span))) {
            let owner = Owner { file, template: item.owner };
            for statement in file.statements(id) {
                if matches!(statement.kind, Kind::Import(_)) {
                    // The word after it may be a new name for it.
                    let text = file.slice(statement.span);
                    let all =
                        words(text).map(|it| &text[it.range()]).filter(|it| !matches!(*it, "as" | "=>"));
                    let next = all.skip_while(|it| *it != word).nth(1);
                    let is_renamed = [" as ", "=>"].iter().any(|arrow| text.contains(arrow));
                    if let Some(alias) = next.filter(|_| is_renamed && self.found.has_name(word, file)) {
                        self.add_name(alias, Reach::File(file));
                    }
                } else {
                    let before = (self.found.has_function, self.found.is_anywhere);
                    let position = Position { is_kept: false, runs_now: true, is_consumed: true };
                    if self.visit(statement, file, position) && self.found.items.insert(address(item)) {
                        self.add_item(owner, id, statement);
                    }
                    if before != (self.found.has_function, self.found.is_anywhere)
                        && !self.is_near(owner, item.span)
                    {
                        (self.found.has_function, self.found.is_anywhere) = before;
                    }
                }
            }
        }
    }

    /// What the item at `span` defines may get to the member under proof with no name: the two are in one file, one
    /// names the other's class, or both name an object, which may pass it on.
    fn is_near(&self, owner: Owner<'p>, span: Span) -> bool {
        let (own, text) = (self.owner.file, owner.file.slice(span));
        let names = |text: &str, class: Owner| {
            class.kind() != TemplateKind::Package
                && words(text).any(|word| &text[word.range()] == class.name())
        };
        let is_shared = |name: &str| {
            name.starts_with(char::is_uppercase) && own.text().contains(name) && self.symbols.has_state(name)
        };
        std::ptr::eq(own, owner.file)
            || matches!(owner.kind(), TemplateKind::Package | TemplateKind::PackageObject)
            || owner
                .enclosing()
                .chain(self.symbols.ancestors(owner).iter().copied())
                .any(|class| names(own.text(), class))
            || self.owner.enclosing().any(|class| names(text, class))
            || words(text).any(|word| is_shared(&text[word.range()]))
    }

    /// Says whether `expr` may stop a context.
    fn visit(&mut self, expr: &'p Expr, file: &'p File, position: Position) -> bool {
        let Position { is_kept, runs_now, is_consumed } = position;
        let call = if let Kind::Call(call) = &expr.kind { Some(&**call) } else { None };
        if call.is_some_and(|call| trusted::runs_at_exit(&call.name)) {
            return false;
        }
        if call.is_some_and(|call| self.stop_calls.is_stop(call, file, self.owner.file)) {
            self.found.calls.insert(address(expr));
        }
        let mut stops = self.found.has_expr(expr, file) || matches!(expr.kind, Kind::Broken(_));
        // A method that is named without brackets may become a function.
        let may_expand = !runs_now && expr.last_name().is_some() && call.is_none_or(|it| it.lists.is_empty());
        let is_value = call.is_some_and(|call| call.role == Role::MethodValue);
        self.found.has_function |= stops && (is_kept || may_expand || is_value);
        let keeps = match &expr.kind {
            Kind::Lambda(_) => !runs_now,
            Kind::New(_) | Kind::Class(_) => true,
            _ => false,
        };
        expr.each_child(&mut |part| {
            let is_argument =
                call.is_some_and(|it| !it.receiver.as_ref().is_some_and(|it| std::ptr::eq(it, part)));
            let runs_now = match (&expr.kind, call) {
                (_, Some(call)) if is_argument => {
                    trusted::runs_its_argument(&call.name)
                        || (is_consumed && trusted::keeps_its_function_in_its_result(&call.name))
                }
                (Kind::Block(block), _) if block.statements.len() == 1 => runs_now,
                (Kind::Let(_) | Kind::Assign { .. } | Kind::Tuple(_) | Kind::New(_) | Kind::Typed(..), _) => {
                    false
                }
                _ => part.as_lambda().is_none(),
            };
            let is_consumed = match &expr.kind {
                Kind::Def(function) => function.entry_point,
                Kind::Block(block) => {
                    is_consumed || !block.statements.last().is_some_and(|it| std::ptr::eq(it, part))
                }
                Kind::Call(call) => !is_argument && trusted::runs_its_argument(&call.name),
                _ => false,
            };
            let position = Position { is_kept: is_kept || keeps, runs_now, is_consumed };
            if with_stack(|| self.visit(part, file, position)) {
                stops = true;
                let is_by_name = |call: &Call| {
                    trusted::keeps_its_argument(&call.name)
                        || self.symbols.may_take_argument_by_name(&call.name)
                };
                self.found.has_function |= is_argument && !runs_now && call.is_some_and(is_by_name);
            }
        });
        match &expr.kind {
            Kind::Def(function) => self.found.is_anywhere |= stops && function.modifiers.implicit,
            Kind::Let(_) | Kind::Class(_) if stops => _ = self.found.locals.insert(address(expr)),
            _ => {}
        }
        stops
    }

    fn add_item(&mut self, owner: Owner<'p>, id: usize, statement: &'p Expr) {
        let (file, item) = (owner.file, &owner.file.items()[id]);
        let (modifiers, runs_later) = match &statement.kind {
            Kind::Def(function) if function.entry_point => {
                return self.add_name(&function.name, Reach::Everywhere);
            }
            Kind::Def(function) => (function.modifiers, function.name != "this"),
            Kind::Let(binding) => (
                binding.modifiers,
                binding.binder == Binder::Lazy
                    || binding.value.as_ref().is_some_and(|it| it.as_lambda().is_some()),
            ),
            _ => (Default::default(), item.kind == ItemKind::Def),
        };
        self.found.is_anywhere |= runs_later && modifiers.implicit;
        // A library calls the methods that it declares, such as the `run` of a `Runnable`, with no name in the project.
        let calls_back = |parent: &TypeKind| match parent {
            TypeKind::Library(path) => {
                !trusted::is_marker_trait(path.name()) && !trusted::delays_its_body(path.name())
            }
            _ => true,
        };
        self.found.has_function |=
            runs_later && !modifiers.private && self.symbols.outside_parents(owner).iter().any(calls_back);
        let reaches =
            if modifiers.private { vec![Reach::File(file)] } else { self.reaches_of_members(owner) };
        for name in item.names.iter().map(|&name| file.slice(name).trim_matches('`')) {
            self.found.is_anywhere |= trusted::is_called_implicitly(name);
            if !trusted::is_called_by_syntax(name) {
                reaches.iter().for_each(|&reach| self.add_name(name, reach));
            } else if owner.kind() == TemplateKind::Object {
                self.add_name(owner.name(), Reach::Everywhere);
            } else {
                self.found.has_function = true;
            }
        }
        if !runs_later {
            self.add_initializer(owner);
        }
    }

    /// To make an instance of `owner`, or to touch it for the first time, may stop a context.
    fn add_initializer(&mut self, owner: Owner<'p>) {
        let is_program = owner.parents().iter().any(|parent| trusted::delays_its_body(&parent.name));
        let is_object = owner.kind() != TemplateKind::Class;
        if is_program || (is_object && self.owner.enclosing().any(|outer| outer == owner)) {
            return;
        }
        if owner.kind() != TemplateKind::Package {
            self.add_name(owner.name(), Reach::Everywhere);
        }
        if is_object {
            for &name in owner.items().iter().flat_map(|&item| &owner.file.items()[item].names) {
                self.reaches_of_members(owner)
                    .into_iter()
                    .for_each(|it| self.add_name(owner.file.slice(name), it));
            }
        }
    }

    /// A member may be called through its own class or through a parent, which may be a library's.
    fn reaches_of_members(&self, owner: Owner<'p>) -> Vec<Reach<'p>> {
        if matches!(owner.kind(), TemplateKind::Package | TemplateKind::PackageObject)
            || owner.is_implicit_class()
        {
            return vec![Reach::Everywhere];
        }
        let classes = self.symbols.ancestor_names(owner).into_iter();
        let has_members = |name: &&str| !trusted::is_marker_trait(name) || trusted::may_be_closeable(name);
        classes.filter(has_members).map(Reach::Naming).collect()
    }

    fn add_name(&mut self, name: &'p str, reach: Reach<'p>) {
        let known = self.found.names.entry(name).or_default();
        let is_known = known.iter().any(|known| match (*known, reach) {
            (Reach::Everywhere, _) => true,
            (Reach::File(first), Reach::File(second)) => std::ptr::eq(first, second),
            (Reach::Naming(first), Reach::Naming(second)) => first == second,
            _ => false,
        });
        if !is_known {
            known.push(reach);
            self.todo.push((name, reach));
        }
    }
}
