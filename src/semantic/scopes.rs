//! The imports and types that are declared inside a member, each with the code in which it is in scope.

use crate::source::Span;
use crate::syntax::Import;
use crate::syntax::tree::{Expr, Kind, Type, TypeParameter};

#[derive(Clone, Copy)]
pub enum Declared<'p> {
    Import(&'p Import),
    /// A type parameter with its bound, or an alias with its right-hand side.
    Type(&'p str, Option<&'p Type>),
    Class(&'p str),
    /// A method that an extension or an implicit class adds to some type.
    Extension(&'p str),
}

/// The declarations of `statements`, outermost first.
pub fn declarations<'p>(statements: &'p [Expr]) -> Vec<(Span, Declared<'p>)> {
    let mut found = Vec::new();
    let parameter = |parameter: &'p TypeParameter| Declared::Type(&parameter.name, parameter.bound.as_ref());
    for statement in statements {
        statement.walk(&mut |expr| {
            let (parameters, body) = match &expr.kind {
                Kind::Def(function) => (&function.type_parameters[..], &[][..]),
                Kind::Class(class) | Kind::New(class) => (&class.type_parameters[..], &class.body[..]),
                Kind::Block(block) => (&[][..], &block.statements[..]),
                _ => return true,
            };
            found.extend(parameters.iter().map(|each| (expr.span, parameter(each))));
            for inner in body {
                match &inner.kind {
                    Kind::Import(imports) => {
                        let rest = Span::new(inner.span.end, expr.span.end.max(inner.span.end));
                        found.extend(imports.iter().map(|import| (rest, Declared::Import(import))));
                    }
                    Kind::TypeAlias(name, ty) => found.push((expr.span, Declared::Type(name, ty.as_deref()))),
                    Kind::Class(class) if !class.is_object => {
                        found.push((expr.span, Declared::Class(&class.name)));
                        if class.modifiers.implicit {
                            let added = class.body.iter().flat_map(Expr::defined_names);
                            found.extend(added.map(|name| (expr.span, Declared::Extension(name))));
                        }
                    }
                    Kind::Def(function) if function.extension => {
                        found.push((expr.span, Declared::Extension(&function.name)))
                    }
                    _ => {}
                }
            }
            true
        });
    }
    found
}
