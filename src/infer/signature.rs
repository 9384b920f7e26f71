//! Matches the arguments of a call with the parameters of a function or a constructor.

use super::Ty;
use crate::model::Family;
use crate::semantic::{Member, Owner, Symbols};
use crate::syntax::tree::{Argument, Function, Parameter, Passing};

/// Where an argument stands in its call.
#[derive(Clone, Copy)]
pub struct Position<'p> {
    pub list: usize,
    pub index: usize,
    /// The `name` of `name = value`.
    pub name: Option<&'p str>,
}

#[derive(Clone, Copy)]
pub struct Signature<'p> {
    /// Where its types are written.
    pub owner: Owner<'p>,
    pub parameters: &'p [Parameter],
    /// Its first parameter is the receiver of an `extension`.
    pub extension: bool,
}

impl<'p> Signature<'p> {
    pub fn new(owner: Owner<'p>, function: &'p Function) -> Self {
        Signature { owner, parameters: &function.parameters, extension: function.extension }
    }

    pub fn of_method(member: Member<'p>) -> Option<Self> {
        Some(Signature::new(member.owner, member.signature()?))
    }

    pub fn of_constructor(class: Owner<'p>) -> Self {
        Signature { owner: class, parameters: &class.header().parameters, extension: false }
    }

    fn list(self, list: usize) -> impl Iterator<Item = (usize, &'p Parameter)> {
        let list = list + usize::from(self.extension);
        self.parameters.iter().enumerate().filter(move |(_, parameter)| parameter.list == list)
    }

    /// The index of the parameter that takes the argument at `position`.
    pub fn parameter(self, position: Position) -> Option<usize> {
        if let Some(name) = position.name {
            return self.parameters.iter().position(|parameter| parameter.name() == name);
        }
        let repeated =
            || self.list(position.list).last().filter(|(_, last)| last.passing == Passing::Repeated);
        self.list(position.list).nth(position.index).or_else(repeated).map(|(index, _)| index)
    }

    pub fn passing(self, position: Position) -> Option<Passing> {
        self.parameter(position).map(|index| self.parameters[index].passing)
    }

    /// Its first list can take this many arguments. With no parameters, they go to its result.
    pub fn accepts(self, arity: usize) -> bool {
        let first = || self.list(0).map(|(_, parameter)| parameter);
        let is_repeated = |parameter: &Parameter| parameter.passing == Passing::Repeated;
        let required = first().filter(|parameter| !parameter.optional && !is_repeated(parameter)).count();
        required <= arity
            && (arity <= first().count() || first().any(is_repeated) || first().next().is_none())
    }

    /// How many more lists it needs after `lists`. With any, the call does not run it, but makes a function of it.
    pub fn missing_lists(self, lists: usize) -> usize {
        let last = self.parameters.iter().rfind(|parameter| !parameter.modifiers.implicit);
        last.map_or(0, |last| (last.list + 1).saturating_sub(lists + usize::from(self.extension)))
    }

    pub fn type_of(self, symbols: &Symbols<'p>, parameter: usize) -> Ty<'p> {
        let declared = self.parameters[parameter].declared.as_ref();
        declared.map(|ty| Ty::written(symbols, self.owner, ty, &[])).unwrap_or_default()
    }

    /// An argument of type `given` at `position` does not rule out this overload.
    pub fn suits(self, symbols: &Symbols<'p>, position: Position, given: &Ty<'p>) -> bool {
        let Some(parameter) = self.parameter(position) else { return position.name.is_none() };
        if self.parameters[parameter].passing == Passing::Repeated {
            return true;
        }
        let (wanted, given) = (self.type_of(symbols, parameter), given.sure());
        match (wanted.family(), given.family()) {
            (Family::Unknown, Family::Unknown) => true,
            (Family::Unknown, family) => {
                wanted.is_unknown() || !matches!(family, Family::Broadcast | Family::Rdd | Family::Dataset)
            }
            (family, Family::Unknown) => {
                given.is_unknown() || !matches!(family, Family::Broadcast | Family::Scalar)
            }
            (Family::Collection | Family::Iterator, family) => !family.is_work(),
            (wanted, given) => wanted == given,
        }
    }

    /// An argument of type `given` at `position` needs no implicit conversion, as far as the project's classes show.
    ///
    /// ```scala
    /// def split(rows: RDD[Row], settings: Settings)
    /// def split(rows: RDD[Row], sizes: Seq[Int])   // `split(rows, Seq(1, 2))` most likely means this one.
    /// ```
    pub fn suits_directly(self, symbols: &Symbols<'p>, position: Position, given: &Ty<'p>) -> bool {
        let wanted = self.parameter(position).map(|it| self.type_of(symbols, it)).unwrap_or_default();
        match (wanted.class(), given.class()) {
            (Some(wanted), Some(given)) => symbols.ancestors(given).contains(&wanted),
            (Some(_), None) => given.family() == Family::Unknown,
            (None, Some(given)) => {
                wanted.family() == Family::Unknown || !symbols.outside_parents(given).is_empty()
            }
            (None, None) => true,
        }
    }
}

/// Each argument of `lists`, with its position.
pub fn positioned(lists: &[Vec<Argument>]) -> impl Iterator<Item = (Position<'_>, &Argument)> {
    lists.iter().enumerate().flat_map(|(list, arguments)| {
        let each = arguments.iter().enumerate();
        each.map(move |(index, argument)| {
            (Position { list, index, name: argument.name.as_deref() }, argument)
        })
    })
}
