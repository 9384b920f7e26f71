//! Code that the compiler may put around an expression: an implicit conversion, or a thunk for a by-name parameter.

use super::calls::Selection;
use super::evaluator::{Evaluator, Side};
use super::obstacle::Reason;
use super::store::address;
use super::value::{Node, Shape, Value};
use crate::model::{Family, trusted};
use crate::semantic::{Owner, Symbols, Term};
use crate::syntax::tree::{Expr, Function, Kind, Passing};
use crate::syntax::{File, TemplateKind, words};

/// What stands for the class that is converted, where that is a type parameter, an alias or a function.
const ANY: &str = "Any";

/// A conversion of the project that may keep what it is given.
pub struct Conversion<'p> {
    name: &'p str,
    /// The class that it converts, or `None` if it takes its argument by name.
    from: Option<&'p str>,
    /// A file must name this object to have it in scope.
    object: Option<&'p str>,
}

impl<'p> Conversion<'p> {
    /// Those that the code of `owner` has to reckon with.
    pub fn all(symbols: &Symbols<'p>, owner: Owner<'p>) -> Vec<Self> {
        let mut found = Vec::new();
        for keyword in ["implicit", "Conversion"] {
            for file in symbols.files_naming(owner, keyword) {
                let places = file.text().match_indices(keyword).map(|(at, _)| at);
                let in_code =
                    places.filter(|&at| !file.comments().iter().any(|it| (it.start..it.end).contains(&at)));
                found.extend(in_code.filter_map(|at| Self::at(symbols, owner, file, at)));
            }
        }
        found
    }

    /// The one whose definition has its keyword at `at`. The text is read, so that a local one is found too.
    fn at(symbols: &Symbols<'p>, user: Owner<'p>, file: &'p File, at: usize) -> Option<Self> {
        let text = &file.text()[at..];
        let is_projects = |class: &str| symbols.defines_class(class);
        let (name, from) = if let Some(types) = text.strip_prefix("Conversion[") {
            let (from, to) = types.lines().next()?.split_once(", ")?;
            (!is_projects(class_in(to))).then_some(("Conversion", Some(class_in(from))))?
        } else {
            let (head, rest) = text.split_at(text.find(['(', '=', '{'])?);
            // The keyword may as well open a list of parameters.
            if head.contains(')') {
                return None;
            }
            let mut names = words(head).map(|word| &head[word.range()]);
            let definer = names.find(|word| matches!(*word, "def" | "class" | "val" | "var" | "object"))?;
            let name = names.next().unwrap_or("implicit");
            let mut depth = 0;
            let close = rest.strip_prefix('(')?.find(|c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth < 0
            })?;
            let (parameter, after) = (&rest[1..=close], rest[close + 2..].trim_start());
            let ty = parameter.split_once(':')?.1.trim_start();
            let class = class_in(ty);
            let is_parameter = words(head).any(|word| &head[word.range()] == class);
            let is_open = is_parameter || ty.contains("=>") || file.text().contains(&format!("type {class}"));
            let is_hidden = match definer {
                _ if parameter.trim_start().starts_with("implicit ") => false,
                // A wrapper that has no parent, and that nothing names, applies only where its methods are called.
                "class" => {
                    let parent = after.strip_prefix("extends").map(class_in);
                    parent.is_some_and(|it| !trusted::is_marker_trait(it))
                        || (is_arrow(ty)
                            && (file.text().matches(name).count() > 1
                                || symbols.files_naming(user, name).len() > 1))
                }
                "def" if is_arrow(ty) => true,
                // Where a class of the project is expected, the proof sees that the types differ.
                "def" => {
                    let after =
                        after.strip_prefix('(').and_then(|it| it.split_once(')')).map_or(after, |it| it.1);
                    let result = after.trim_start_matches([':', '=', '{', ' ', '\n', '\r']);
                    !is_projects(class_in(result.trim_start_matches("new ")))
                }
                _ => false,
            };
            is_hidden.then_some((name, (!is_arrow(ty)).then_some(if is_open { ANY } else { class })))?
        };
        let template = file
            .templates()
            .iter()
            .rposition(|it| it.span.start < at && it.header.end <= at && at < it.span.end);
        let owner = Owner { file, template: template.unwrap_or(0) };
        let is_imported = owner.kind() == TemplateKind::Object && symbols.companion_class(owner).is_none();
        Some(Conversion { name, from, object: is_imported.then(|| owner.name()) })
    }
}

fn is_arrow(ty: &str) -> bool {
    ty.starts_with("=>") || ty.starts_with('⇒')
}

/// The simple name of the type that `text` starts with.
fn class_in(text: &str) -> &str {
    let path = text.trim_start().split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_')).next();
    path.and_then(|path| path.rsplit('.').next()).unwrap_or_default()
}

impl<'p> Evaluator<'_, 'p> {
    /// `expr`, whose value is `value`, stands where a conversion may be applied to it.
    pub fn convert(&mut self, value: &Value<'p>, expr: &'p Expr) {
        let (file, conversions) = (self.owner().file, self.conversions);
        let is_receiver = self.plain_operands.contains(&address(expr));
        for conversion in conversions.iter().filter(|_| self.side == Side::Driver).collect::<Vec<_>>() {
            let given = match conversion.from {
                None => Value::unknown().needing(&self.captured_by(expr)),
                Some(class) if !is_receiver && self.may_be_of_class(value, class) => value.clone(),
                Some(_) => continue,
            };
            if given.is_holder() && conversion.object.is_none_or(|object| file.text().contains(object)) {
                self.obstruct(&given, expr.span, &Reason::Converted(conversion.name.to_owned()));
            }
        }
    }

    fn may_be_of_class(&self, value: &Value<'p>, class: &str) -> bool {
        match (crate::model::class(class), &value.shape) {
            (Some(Family::Scalar), _) => false,
            (Some(family), _) => family == value.family() || (value.is_untyped() && value.may_be_work()),
            _ if trusted::is_a_top_type(class) => true,
            (None, Shape::Instance(it)) => {
                self.symbols.ancestor_names(it.class).contains(&class) || it.class.name() == class
            }
            (None, _) => false,
        }
    }

    /// The call of `function` may take its arguments by name, and then keeps all that they name.
    pub fn pass_by_name(&mut self, function: &Value<'p>, selection: Selection<'p>) {
        let code: Vec<_> = selection.arguments().map(|it| self.captured_by(&it.value)).collect();
        let code = code.iter().fold(Value::unknown(), Value::needing);
        if !code.is_holder() {
            return;
        }
        let is_by_name = |method: &Function| method.parameters.iter().any(|it| it.passing == Passing::ByName);
        let may_be_by_name = match &function.shape {
            Shape::Closure { code: Node(Expr { kind: Kind::Def(method), .. }), .. } => is_by_name(method),
            Shape::Method(method) => method.member.signature().is_none_or(is_by_name),
            // With no type of its own, it may be made from any method.
            Shape::Returning(_) if self.side == Side::Driver && !self.has_declared_callee(selection) => true,
            _ => self.symbols.has_by_name_function_type(self.owner()),
        };
        if may_be_by_name {
            let name = selection.call().map_or(selection.name, |call| &call.name);
            self.obstruct(&code, selection.span(), &Reason::ByName(name.to_owned()));
        }
    }

    fn has_declared_callee(&self, selection: Selection<'p>) -> bool {
        let (Some(call), locals) = (selection.call(), &self.current().locals) else { return false };
        match (&call.receiver, locals.resolve(selection.expr, &call.name)) {
            (Some(_), _) => false,
            (None, Some(local)) => locals.get(local).declared_type().is_some(),
            (None, None) => matches!(
                self.symbols.resolve_term(self.owner(), selection.span().start, &call.name),
                Term::Members(_, members) if members.iter().all(|member| member.declared_type().is_some())
            ),
        }
    }
}
