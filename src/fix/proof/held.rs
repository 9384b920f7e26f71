//! What one value holds of the broadcasts under proof.

use smallvec::SmallVec;

use crate::infer::{Shape, Ty};
use crate::model::Family;

/// One of the places at which the member under proof makes a broadcast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BroadcastId(pub usize);

/// A sorted set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Broadcasts(SmallVec<[BroadcastId; 2]>);

impl Broadcasts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = BroadcastId> + '_ {
        self.0.iter().copied()
    }

    pub fn with(&self, other: &Broadcasts) -> Broadcasts {
        if other.is_empty() { self.clone() } else { self.iter().chain(other.iter()).collect() }
    }
}

impl FromIterator<BroadcastId> for Broadcasts {
    fn from_iter<I: IntoIterator<Item = BroadcastId>>(ids: I) -> Self {
        let mut ids: SmallVec<_> = ids.into_iter().collect();
        ids.sort_unstable();
        ids.dedup();
        Broadcasts(ids)
    }
}

/// Whose broadcast a handle may be, besides the member's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ownership {
    #[default]
    Own,
    OwnOrNull,
    /// It may be the caller's, or a field's.
    Foreign,
}

/// A function counts as a container whose element is its result, since to call it is to take that out.
#[derive(Clone, Default, PartialEq)]
pub struct Held {
    /// What its own code or lineage needs, what that of its elements does, and what anything deeper does. An action or
    /// a strict method runs the code of the first level alone.
    levels: [Broadcasts; 3],
    /// The broadcasts whose handle it is or has inside, so that whoever has it can release them.
    pub handles: Broadcasts,
    pub ownership: Ownership,
    /// The broadcasts that a closure in its plan names on every path. No plan that was built before them equals it.
    /// There is no such set before any path has given a value.
    pub in_plan: Option<Broadcasts>,
}

impl Held {
    /// A value from outside the proof. It holds none of its broadcasts, and may be another.
    pub fn foreign() -> Held {
        Held::owned_as(Ownership::Foreign)
    }

    pub fn owned_as(ownership: Ownership) -> Held {
        Held { ownership, ..Held::default() }
    }

    pub fn code(&self) -> &Broadcasts {
        &self.levels[0]
    }

    /// Every broadcast that it may reach. A value that reaches any is a *holder*.
    pub fn all(&self) -> Broadcasts {
        self.levels.iter().fold(self.handles.clone(), |all, level| all.with(level))
    }

    pub fn is_holder(&self) -> bool {
        !self.handles.is_empty() || self.levels.iter().any(|level| !level.is_empty())
    }

    pub fn needing(mut self, more: &Broadcasts) -> Held {
        self.levels[0] = self.levels[0].with(more);
        self
    }

    /// A value that may be either.
    pub fn join(&self, other: &Held) -> Held {
        let in_plan = match (&self.in_plan, &other.in_plan) {
            (Some(ours), Some(theirs)) => Some(ours.iter().filter(|id| theirs.0.contains(id)).collect()),
            (ours, theirs) => ours.clone().or(theirs.clone()),
        };
        Held {
            levels: [0, 1, 2].map(|level| self.levels[level].with(&other.levels[level])),
            handles: self.handles.with(&other.handles),
            ownership: self.ownership.max(other.ownership),
            in_plan,
        }
    }

    /// A strict container of this value.
    pub fn wrapped(&self) -> Held {
        let [own, inner, deeper] = &self.levels;
        Held {
            levels: [Broadcasts::default(), own.clone(), inner.with(deeper)],
            in_plan: None,
            ..self.clone()
        }
    }

    /// One of its elements, once that is computed.
    pub fn element(&self) -> Held {
        let [_, inner, deeper] = &self.levels;
        Held { levels: [inner.clone(), deeper.clone(), deeper.clone()], in_plan: None, ..self.clone() }
    }

    /// Anything that can be made of it.
    pub fn widened(&self) -> Held {
        Held {
            levels: [self.all(), self.all(), self.all()],
            handles: self.handles.clone(),
            ..Held::foreign()
        }
    }

    /// What is left of it in a value whose type is `ty`. A guess rules nothing out.
    pub fn within(mut self, ty: &Ty) -> Held {
        let ty = ty.sure();
        match ty.family() {
            Family::Scalar => return Held::default(),
            Family::Broadcast => self.levels = Default::default(),
            family if family != Family::Unknown && ty.element().sure().family() == Family::Scalar => {
                self = Held { in_plan: self.in_plan.clone(), ..Held::default().needing(self.code()) };
            }
            // An object is no handle. One that was given a handle has it at every level.
            _ if ty.class().is_some() && self.code().is_empty() => self.handles = Broadcasts::default(),
            _ => {}
        }
        // No release is ever written through a value of any other type.
        if !(ty.is_unknown()
            || ty.family().has_elements()
            || matches!(ty.shape, Shape::Tuple | Shape::Function))
        {
            self.ownership = Ownership::Own;
        }
        self
    }
}
