//! Runs every path of a function, and says what the rules should find. It shares no code with the linter.
//!
//! It follows one broadcast at a time: a run picks one execution of one `broadcast` call. A path ends where
//! that broadcast is first used or released after `destroy`. A loop runs until it reaches no new state.

use std::collections::BTreeSet;

use super::program::{Binding, Kind, Statement, Value};

/// A line and a rule.
pub type Finding = (usize, String);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Life {
    #[default]
    NotMade,
    Live,
    Unpersisted,
    Destroyed,
}

/// How a statement ended.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    #[default]
    Normal,
    Return,
    Break,
    Throw,
    JobFailure,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State<'p> {
    ending: Ending,
    life: Life,
    handles: BTreeSet<&'p str>,
    rdds: BTreeSet<&'p str>,
}

type States<'p> = BTreeSet<State<'p>>;

pub fn findings(body: &Statement, text: &str) -> BTreeSet<Finding> {
    let calls = (1..).zip(text.lines()).filter(|(_, line)| line.contains("sc.broadcast("));
    calls.flat_map(|(call, _)| follow(body, call)).collect()
}

fn follow(body: &Statement, call: usize) -> BTreeSet<Finding> {
    let mut run = Run { call, is_released: false, is_overwritten: false, found: BTreeSet::new() };
    let ends = run.step(body, State::default());
    let leaks: Vec<_> = ends.iter().filter(|end| end.life == Life::Live).map(|end| end.ending).collect();
    if !run.is_overwritten && !leaks.is_empty() {
        let rule = match (run.is_released, leaks.iter().all(|&ending| ending == Ending::JobFailure)) {
            (false, _) => "leak",
            (true, false) => "leak-on-path",
            (true, true) => "leak-on-exception",
        };
        run.found.insert((call, rule.to_owned()));
    }
    run.found
}

struct Run {
    /// The line of the call that makes the broadcast.
    call: usize,
    is_released: bool,
    is_overwritten: bool,
    found: BTreeSet<Finding>,
}

impl Run {
    /// Runs `statement` on the paths that have not left.
    fn then<'p>(&mut self, states: States<'p>, statement: &'p Statement) -> States<'p> {
        let next = |state: State<'p>| match state.ending {
            Ending::Normal => self.step(statement, state),
            _ => States::from([state]),
        };
        states.into_iter().flat_map(next).collect()
    }

    fn step<'p>(&mut self, statement: &'p Statement, mut state: State<'p>) -> States<'p> {
        let ended = |state: &State<'p>, ending| State { ending, ..state.clone() };
        if let Some(rule) = misuse(&statement.kind, &state) {
            self.found.insert((statement.line, rule.to_owned()));
            return States::new();
        }
        match &statement.kind {
            Kind::Block(statements) => {
                statements.iter().fold(States::from([state]), |states, next| self.then(states, next))
            }
            Kind::Either(arms) => arms.iter().flat_map(|arm| self.step(arm, state.clone())).collect(),
            Kind::Loop { body, runs_once } => {
                let mut seen = if *runs_once { self.step(body, state) } else { States::from([state]) };
                loop {
                    let next = self.then(seen.clone(), body);
                    if next.is_subset(&seen) {
                        return seen;
                    }
                    seen.extend(next);
                }
            }
            Kind::Breakable(body) => {
                let resume = |end: State<'p>| {
                    if end.ending == Ending::Break { ended(&end, Ending::Normal) } else { end }
                };
                self.step(body, state).into_iter().map(resume).collect()
            }
            Kind::Try { body, catch, finally } => {
                let mut ends = self.step(body, state);
                if let Some(catch) = catch {
                    let is_thrown = |end: &State| matches!(end.ending, Ending::Throw | Ending::JobFailure);
                    let caught = ends
                        .iter()
                        .filter(|end| is_thrown(end))
                        .map(|end| ended(end, Ending::Normal))
                        .collect();
                    ends.retain(|end| !(catch.everything && is_thrown(end)));
                    ends.extend(self.then(caught, &catch.body));
                }
                let Some(finally) = finally else { return ends };
                let finish = |end: State<'p>| {
                    let after = self.step(finally, ended(&end, Ending::Normal)).into_iter();
                    after.map(move |it| if it.ending == Ending::Normal { ended(&it, end.ending) } else { it })
                };
                ends.into_iter().flat_map(finish).collect()
            }
            Kind::Return => States::from([ended(&state, Ending::Return)]),
            Kind::Throw => States::from([ended(&state, Ending::Throw)]),
            Kind::Break => States::from([ended(&state, Ending::Break)]),
            Kind::Job(_) => States::from([ended(&state, Ending::JobFailure), state]),
            Kind::Read(_) => States::from([state]),
            Kind::Destroy(name) | Kind::Unpersist(name) => {
                if state.handles.contains(name.as_str()) {
                    self.is_released = true;
                    let destroys = matches!(statement.kind, Kind::Destroy(_));
                    state.life = if destroys { Life::Destroyed } else { Life::Unpersisted };
                }
                States::from([state])
            }
            Kind::Bind(binding) => self.bind(statement.line, binding, state),
        }
    }

    fn bind<'p>(&mut self, line: usize, binding: &'p Binding, mut state: State<'p>) -> States<'p> {
        let (name, before) = (binding.name.as_str(), state.handles.clone());
        state.handles.remove(name);
        state.rdds.remove(name);
        match &binding.value {
            Value::Alias(of) => state.handles.extend(before.contains(of.as_str()).then_some(name)),
            Value::Lazy(of) => state.rdds.extend(before.contains(of.as_str()).then_some(name)),
            Value::Broadcast if line == self.call && state.life == Life::NotMade => {
                let followed = State { life: Life::Live, handles: BTreeSet::from([name]), ..state.clone() };
                return States::from([followed, state]);
            }
            Value::Broadcast => {}
        }
        if binding.is_assignment
            && state.life == Life::Live
            && before.contains(name)
            && state.handles.is_empty()
        {
            self.is_overwritten = true;
            self.found.insert((line, "leak-on-overwrite".to_owned()));
        }
        States::from([state])
    }
}

fn misuse(kind: &Kind, state: &State) -> Option<&'static str> {
    let (name, rule) = match kind {
        Kind::Destroy(name) | Kind::Unpersist(name) => (name, "double-destroy"),
        Kind::Read(name) | Kind::Job(name) | Kind::Bind(Binding { value: Value::Lazy(name), .. }) => {
            (name, "use-after-destroy")
        }
        _ => return None,
    };
    let holds = state.handles.contains(name.as_str()) || state.rdds.contains(name.as_str());
    (holds && state.life == Life::Destroyed).then_some(rule)
}
