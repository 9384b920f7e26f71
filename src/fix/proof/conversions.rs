//! Code that the compiler may put around an expression: an implicit conversion, or a thunk for a by-name parameter.

use super::calls::Selection;
use super::evaluator::{Evaluator, Side};
use super::obstacle::Reason;
use super::store::address;
use super::value::{Node, Shape, Value};
use crate::model::{Family, trusted};
use crate::semantic::{Owner, Symbols, Term, TypeKind};
use crate::syntax::tree::{Class, Expr, Function, Kind, Parameter, Passing, Role, Type};
use crate::syntax::{File, TemplateKind};

const KEYWORD: &str = "implicit";
/// Scala 3's class of conversions.
const CONVERSION: &str = "Conversion";

/// What a conversion applies to.
enum Input<'p> {
    /// Any expression, which it takes by name.
    Code,
    /// A value of a type that is not resolved, or of any.
    Anything,
    Family(Family),
    Tuple,
    /// An instance of this class, or of a subclass.
    Class(&'p str),
}

/// A conversion of the project that may keep what it is given.
pub struct Conversion<'p> {
    name: &'p str,
    input: Input<'p>,
    /// A file must name this object to have it in scope.
    object: Option<&'p str>,
}

impl<'p> Conversion<'p> {
    /// Those that the code of `user` has to reckon with, local ones too.
    pub fn all(symbols: &Symbols<'p>, user: Owner<'p>) -> Vec<Self> {
        let mut found = Vec::new();
        for file in symbols.files_naming(user, KEYWORD) {
            for owner in (0..file.templates().len()).map(|template| Owner { file, template }) {
                let finder = Finder { symbols, user, owner: owner.outer().unwrap_or(owner) };
                found.extend(owner.is_implicit_class().then(|| finder.of_class(owner.header())).flatten());
            }
            // The keyword after a bracket opens a list of parameters, which only the member under proof can see.
            let may_define = |text: &str| {
                let mut before = text.match_indices(KEYWORD).map(|(at, _)| text[..at].trim_end());
                before.any(|it| !it.ends_with('(') || std::ptr::eq(file, user.file))
            };
            for (id, item) in
                file.items().iter().enumerate().filter(|(_, it)| may_define(file.slice(it.span)))
            {
                let finder = Finder { symbols, user, owner: Owner { file, template: item.owner } };
                for statement in file.statements(id) {
                    statement.walk(&mut |expr| {
                        finder.add(expr, &mut found);
                        true
                    });
                }
            }
        }
        for file in symbols.files_naming(user, CONVERSION) {
            found.extend(
                file.text().match_indices("Conversion[").filter_map(|(at, _)| Self::given(symbols, file, at)),
            );
        }
        found
    }

    /// The instance of `Conversion` whose type is written at `at`. A `given` has no tree, so its text is read.
    fn given(symbols: &Symbols<'p>, file: &'p File, at: usize) -> Option<Self> {
        if file.comments().iter().any(|it| (it.start..it.end).contains(&at)) {
            return None;
        }
        let types = file.text()[at + CONVERSION.len() + 1..].lines().next()?;
        let input = match crate::model::class(class_in(types)) {
            _ if types.split_once(", ").is_some_and(|(_, to)| symbols.defines_class(class_in(to))) => {
                return None;
            }
            Some(family) => Input::Family(family),
            None => Input::Anything,
        };
        let template = file.templates().iter().rposition(|it| it.header.end <= at && at < it.span.end);
        let finder = Finder {
            symbols,
            user: Owner { file, template: 0 },
            owner: Owner { file, template: template.unwrap_or(0) },
        };
        Some(finder.conversion(CONVERSION, input))
    }
}

/// The simple name of the type that `text` starts with.
fn class_in(text: &str) -> &str {
    let path = text.trim_start().split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_')).next();
    path.and_then(|path| path.rsplit('.').next()).unwrap_or_default()
}

/// Reads the definitions in the code of `owner`, for the proofs in `user`.
struct Finder<'s, 'p> {
    symbols: &'s Symbols<'p>,
    user: Owner<'p>,
    owner: Owner<'p>,
}

impl<'p> Finder<'_, 'p> {
    fn add(&self, expr: &'p Expr, found: &mut Vec<Conversion<'p>>) {
        match &expr.kind {
            Kind::Class(class) if class.modifiers.implicit => found.extend(self.of_class(class)),
            Kind::Let(binding) if binding.modifiers.implicit => {
                let name = binding.pattern.name().unwrap_or(KEYWORD);
                found.extend(self.of_value(name, binding.declared.as_ref(), binding.value.as_ref()));
            }
            Kind::Def(function) => {
                found.extend(function.modifiers.implicit.then(|| self.of_method(function)).flatten());
                let views = function.parameters.iter().filter(|it| it.modifiers.implicit);
                let views = views.filter_map(|it| self.of_value(it.name(), it.declared.as_ref(), None));
                // A view of a type parameter applies to no value that the proof knows the type of.
                found.extend(views.filter(|it| !matches!(it.input, Input::Anything)));
            }
            _ => {}
        }
    }

    fn conversion(&self, name: &'p str, input: Input<'p>) -> Conversion<'p> {
        let is_imported =
            self.owner.kind() == TemplateKind::Object && self.symbols.companion_class(self.owner).is_none();
        Conversion { name, input, object: is_imported.then(|| self.owner.name()) }
    }

    fn input_of_type(&self, ty: Option<&'p Type>) -> Input<'p> {
        match ty.map(|ty| (self.symbols.resolve_type(self.owner, ty).kind, ty)) {
            Some((TypeKind::Known(family, _), _)) => Input::Family(family),
            Some((TypeKind::Class(class), _)) => Input::Class(class.name()),
            Some((TypeKind::Tuple, _)) => Input::Tuple,
            Some((TypeKind::Library(path), ty))
                if path.name() == ty.name && !trusted::is_a_top_type(&ty.name) =>
            {
                crate::model::class(&ty.name).map_or(Input::Class(&ty.name), Input::Family)
            }
            _ => Input::Anything,
        }
    }

    fn input(&self, parameter: &'p Parameter) -> Input<'p> {
        if parameter.passing == Passing::ByName {
            Input::Code
        } else {
            self.input_of_type(parameter.declared.as_ref())
        }
    }

    /// A wrapper that has no parent, and that nothing names, applies only where its methods are called.
    fn of_class(&self, class: &'p Class) -> Option<Conversion<'p>> {
        let input = self.input(class.parameters.first()?);
        let is_named = || {
            self.owner.file.text().matches(&class.name).count() > 1
                || self.symbols.files_naming(self.user, &class.name).len() > 1
        };
        let has_parent = class.parents.iter().any(|it| !trusted::is_marker_trait(&it.name));
        (has_parent || (matches!(input, Input::Code) && is_named()))
            .then(|| self.conversion(&class.name, input))
    }

    fn of_method(&self, method: &'p Function) -> Option<Conversion<'p>> {
        let Some(parameter) = method.parameters.first().filter(|it| !it.modifiers.implicit) else {
            return self.of_value(&method.name, method.result.as_ref(), method.body.as_ref());
        };
        let made = method.body.as_ref().and_then(|body| match &body.peeled().kind {
            Kind::New(class) => class.parents.first().map(|it| it.name.as_str()),
            Kind::Call(call) => call.receiver.is_none().then_some(call.name.as_str()),
            _ => None,
        });
        // Where a class of the project is expected, the proof sees that the types differ.
        let result = method.result.as_ref().map(|it| it.name.as_str()).or(made);
        let input = self.input(parameter);
        let is_hidden =
            matches!(input, Input::Code) || !result.is_some_and(|it| self.symbols.defines_class(it));
        is_hidden.then(|| self.conversion(&method.name, input))
    }

    /// An implicit value converts if it is a function.
    fn of_value(
        &self,
        name: &'p str,
        declared: Option<&'p Type>,
        value: Option<&'p Expr>,
    ) -> Option<Conversion<'p>> {
        let written = declared.or(match value.map(|it| &it.peeled().kind) {
            Some(Kind::New(class)) => class.parents.first(),
            _ => None,
        });
        let input = match (written, value) {
            (Some(ty), _) => {
                let resolved = self.symbols.resolve_type(self.owner, ty);
                let is_function =
                    resolved.kind == TypeKind::Function || trusted::is_a_function_class(&ty.name);
                let [from, _] = resolved.arguments else { return None };
                is_function.then(|| Finder { owner: resolved.owner, ..*self }.input_of_type(Some(from)))?
            }
            (None, Some(value)) if value.as_call().is_some_and(|it| it.role == Role::MethodValue) => {
                Input::Anything
            }
            (None, value) => self.input(value?.as_lambda()?.parameters.first()?),
        };
        Some(self.conversion(name, input))
    }
}

impl<'p> Evaluator<'_, 'p> {
    /// `expr`, whose value is `value`, stands where a conversion may be applied to it.
    pub fn convert(&mut self, value: &Value<'p>, expr: &'p Expr) {
        let (file, conversions) = (self.owner().file, self.conversions);
        let is_receiver = self.plain_operands.contains(&address(expr));
        for conversion in conversions.iter().filter(|_| self.side == Side::Driver).collect::<Vec<_>>() {
            let given = match &conversion.input {
                Input::Code => Value::unknown().needing(&self.captured_by(expr)),
                input if !is_receiver && self.may_apply(input, value) => value.clone(),
                _ => continue,
            };
            if given.is_holder() && conversion.object.is_none_or(|object| file.text().contains(object)) {
                self.obstruct(&given, expr.span, &Reason::Converted(conversion.name.to_owned()));
            }
        }
    }

    fn may_apply(&self, input: &Input, value: &Value<'p>) -> bool {
        match (input, &value.shape) {
            (Input::Code | Input::Anything, _) | (Input::Tuple, Shape::Tuple(_)) => true,
            (Input::Family(Family::Scalar), _) => false,
            (Input::Family(family), _) => {
                *family == value.family() || (value.is_untyped() && value.may_be_work())
            }
            (Input::Class(class), Shape::Instance(it)) => {
                self.symbols.ancestor_names(it.class).contains(class) || it.class.name() == *class
            }
            _ => false,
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
