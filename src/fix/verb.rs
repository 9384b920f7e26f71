//! Chooses between `destroy`, `unpersist` and no fix, by what the proof found.

use super::Refusal;
use super::proof::{Obstacle, Reason, UseSummary};
use crate::ir::Cleanup;
use crate::source::Span;
use crate::syntax::tree::Verb;

/// The verb of a release, and for an `unpersist` that the author did not choose, why it is no `destroy`.
pub struct Choice {
    pub verb: Verb,
    pub fallback: Option<Refusal>,
}

impl Choice {
    pub fn of_the_author(verb: Verb) -> Choice {
        Choice { verb, fallback: None }
    }
}

/// The obstacle that tells the reader most: the first that is sure, or else the first.
fn foremost<'e>(obstacles: impl Iterator<Item = &'e Obstacle>) -> Option<&'e Obstacle> {
    obstacles.min_by_key(|obstacle| obstacle.reason == Reason::Unmodelled)
}

/// The verb of a release that the code does not have yet.
pub fn for_new_release(summary: &UseSummary) -> Result<Choice, Refusal> {
    let Some(obstacle) = foremost(summary.obstacles.iter()) else {
        return Ok(Choice { verb: Verb::Destroy, fallback: None });
    };
    // Whoever has the handle may destroy it, and then `unpersist` throws.
    if let Some(obstacle) = foremost(summary.obstacles.iter().filter(|obstacle| obstacle.gives_handle)) {
        return Err(obstacle.into());
    }
    let mut refusal = Refusal::from(obstacle);
    if summary.jobs.is_empty() {
        refusal.reason =
            format!("`unpersist()` would free nothing, as no job has used it yet, and {}", refusal.reason);
        return Err(refusal);
    }
    Ok(Choice { verb: Verb::Unpersist, fallback: Some(refusal) })
}

/// The same, where the release is the clean-up method of an object, whose verb is not the fix's to choose.
pub fn for_new_cleanup(summary: &UseSummary, cleanup: &Cleanup, object: Span) -> Result<Choice, Refusal> {
    let only_unpersists = format!("`{}` only unpersists it", cleanup.name);
    let is_in_the_way = |obstacle: &&Obstacle| cleanup.verb == Verb::Destroy || obstacle.gives_handle;
    match (foremost(summary.obstacles.iter().filter(is_in_the_way)), cleanup.verb) {
        (Some(obstacle), _) => Err(obstacle.into()),
        (None, Verb::Destroy) => Ok(Choice::of_the_author(Verb::Destroy)),
        _ if summary.jobs.is_empty() => {
            Err(Refusal::new(object, &format!("{only_unpersists}, and no job has used it yet")))
        }
        _ => Ok(Choice { verb: Verb::Unpersist, fallback: Some(Refusal::new(object, &only_unpersists)) }),
    }
}

/// The paths on which a release that moves into a `finally` did not run before.
#[derive(Clone, Copy)]
pub struct NewPaths {
    /// Where the last of the ordinary ones leaves the function, if there are any.
    pub leave_by: Option<usize>,
    /// A failure may be caught in this function, so its variables may be used afterwards.
    pub is_caught: bool,
    /// Where the release now stands.
    pub released_at: usize,
}

impl NewPaths {
    pub const ALL: NewPaths =
        NewPaths { leave_by: Some(usize::MAX), is_caught: true, released_at: usize::MAX };
}

/// Checks that the author's release may also run on `paths`.
///
/// An ordinary path needs the whole proof. A failure does not: the author released it after the calls that the proof
/// cannot read, and so vouches for them. Only what surely outlives the failure stands in the way, and work
/// or a closure that goes where the proof cannot follow.
pub fn check_move(summary: &UseSummary, verb: Verb, paths: NewPaths) -> Result<(), Refusal> {
    let is_in_the_way = |obstacle: &&Obstacle| {
        let is_on_a_path = paths.leave_by.is_some_and(|end| obstacle.span.start < end);
        let outlives_failure = match obstacle.reason {
            Reason::Stored
            | Reason::Started(_)
            | Reason::Thrown
            | Reason::Cleanup(_)
            | Reason::Closeable
            | Reason::Implicit
            | Reason::Converted(_)
            | Reason::Callback
            | Reason::Overridden(_)
            | Reason::AmbiguousLayout
            | Reason::Limit => true,
            Reason::Outlives(_) => paths.is_caught,
            Reason::Returned => obstacle.span.end <= paths.released_at,
            Reason::UnknownCallee(_) => {
                obstacle.gives_work || (obstacle.gives_handle && verb == Verb::Unpersist)
            }
            // The new object holds it, and each use of that object has its own obstacle.
            Reason::Wrapped(_) => false,
            // The author destroys it with the cache in place.
            Reason::Cached => false,
            // An anonymous class is a closure.
            Reason::Class(ref name) => obstacle.gives_work || name.is_empty(),
            Reason::UnknownReceiver(_) | Reason::ByName(_) | Reason::PerhapsStored | Reason::Unmodelled => {
                obstacle.gives_work
            }
            // These say whether a release is right at all, which the author has settled.
            Reason::StillHeld(_)
            | Reason::Foreign(_)
            | Reason::PerhapsNotSparks
            | Reason::MayBeNull
            | Reason::Destroyed
            | Reason::Stopped
            | Reason::Shared => obstacle.gives_work,
        };
        match verb {
            Verb::Destroy => is_on_a_path || outlives_failure,
            Verb::Unpersist => obstacle.gives_handle && (is_on_a_path || outlives_failure),
        }
    };
    foremost(summary.obstacles.iter().filter(is_in_the_way)).map_or(Ok(()), |obstacle| Err(obstacle.into()))
}

/// Checks that no `destroy` can run before the new release, but for those at the spans that `is_accounted` accepts.
pub fn check_other_destroys(
    summary: &UseSummary,
    is_accounted: impl Fn(Span) -> bool,
) -> Result<(), Refusal> {
    let other =
        summary.releases.iter().find(|release| release.verb == Verb::Destroy && !is_accounted(release.span));
    other.map_or(Ok(()), |release| Err(Refusal::new(release.span, &Reason::Destroyed.clause())))
}
