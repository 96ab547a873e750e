//! Holding a new start to an earlier one: on resuming, on forking and on reproducing.

use std::path::{Path, PathBuf};

use hyperconf_core::origin::MASK;
use hyperconf_core::{Error, ErrorExt, Problem, ProblemExt, ProblemKind, Result, Value, ValueExt};

use super::provenance::code::{self, Code, Identity};
use super::provenance::inputs::is_digest;
use super::provenance::restoring::Likeness;
use super::settings;
use super::store::metrics::Summary;
use super::store::parent::{self, Parent};
use super::store::snapshot::{NewSnapshot, has_same_settings};
use super::store::stored::{self, NewConfig, Stored};
use crate::export::Difference;

/// What may differ from the earlier start.
#[derive(Clone, Copy, Default)]
pub(crate) struct Accepted {
    pub program: bool,
    pub code: bool,
    pub inputs: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    Fork,
    Reproduction,
}

/// The run whose config a new run starts from.
pub(super) struct Earlier {
    pub relation: Relation,
    pub dir: PathBuf,
    pub snapshot: Stored,
}

/// A start that is about to be stored in `dir`.
pub(super) struct NewStart<'a> {
    pub config: &'a NewConfig,
    pub code: &'a Code,
    pub dir: &'a Path,
    pub accepted: Accepted,
    pub snapshot: &'a mut NewSnapshot,
}

impl Earlier {
    /// `number` is that of a snapshot, if the user has named one.
    pub fn read(relation: Relation, dir: PathBuf, number: Option<u64>) -> Result<Self> {
        let snapshot = match (relation, number) {
            (_, Some(number)) => Some(Stored::read(&dir, number)?),
            (Relation::Fork, None) => Stored::last(&dir)?,
            (Relation::Reproduction, None) => {
                let mut behind = settings::behind_results(&dir, &Summary::read(&dir)?)?.0;
                if !behind
                    .windows(2)
                    .all(|pair| has_same_settings(&pair[0], &pair[1]))
                {
                    let problem = Problem::invalid(format!(
                        "`{}` has had several configs or inputs, so no one start repeats it",
                        dir.display()
                    ));
                    Err(problem.with_help(format!(
                        "reproduce `{}`, and resume that with the later changes",
                        behind[0].file.parent().unwrap_or(&dir).display()
                    )))?;
                }
                behind.pop()
            }
        };
        Ok(Self {
            relation,
            snapshot: snapshot.ok_or_else(|| stored::no_run(&dir))?,
            dir,
        })
    }

    /// Its starts up to that of the snapshot. Each may have left its mark on the weights.
    fn starts(&self) -> impl Iterator<Item = Stored> {
        (self.snapshot.number.min(1)..=self.snapshot.number)
            .rev()
            .filter_map(|number| Stored::read(&self.dir, number).ok())
    }
}

fn is_of_input(difference: &Difference) -> bool {
    let has_digest = |part: &Value| part.as_str().is_some_and(is_digest);
    difference
        .before()
        .is_some_and(|before| before.any(&has_digest))
}

/// Whoever repeats a run has other secrets, or none.
fn is_of_secret(difference: &Difference) -> bool {
    [difference.before(), difference.after()]
        .into_iter()
        .flatten()
        .any(|value| value.spelling() == Some(MASK))
}

fn listing(message: String, differences: &[&Difference]) -> Option<Problem> {
    let lines = differences.iter().map(ToString::to_string);
    (!differences.is_empty()).then(|| lines.fold(Problem::invalid(message), Problem::note))
}

impl NewStart<'_> {
    /// Goes on from the `last` snapshot of its own run.
    pub fn resume(mut self, last: &Stored) -> Result<()> {
        let (changes, dropped) = last.lasting_changes_to(self.config, self.dir, false)?;
        let mut frozen = changes.frozen();
        frozen.retain(|_| last.number > 0);
        let frozen = listing(
            "a frozen setting cannot change on resuming".to_owned(),
            &frozen,
        );
        let frozen = frozen
            .map(|problem| problem.with_help("to start a new run with this change, use `--from`"));
        let inputs = self.changed_inputs(changes.differences());
        self.conclude([(frozen, None), (inputs, Some("inputs"))])?;
        if dropped.is_empty() && changes.is_empty() {
            self.snapshot.repeat(last);
        }
        let codes = Identity::of(&last.record[code::KEY]).zip(Identity::of(&self.code.record));
        if codes.is_some_and(|(before, now)| !before.is(&now)) {
            self.warn(
                "the program has been rebuilt since the run last started; the record shows both"
                    .to_owned(),
            );
        }
        if let Some(parent) = Parent::of(&last.record, self.dir) {
            self.snapshot
                .record
                .push((parent::KEY, last.record[parent::KEY].clone()));
            if !parent.is_there {
                self.warn(format!(
                    "the run that this one was forked from is no longer in `{}`",
                    parent.dir.display()
                ));
            }
        }
        Ok(())
    }

    /// Starts a new run from an `earlier` one.
    pub fn follow(mut self, earlier: &Earlier) -> Result<()> {
        let entry = Parent::entry(&earlier.dir, &earlier.snapshot, self.dir);
        if earlier.relation == Relation::Fork {
            self.snapshot.record.push((parent::KEY, entry));
            return Ok(());
        }
        self.snapshot.record.push(("reproduces", entry));
        let (changes, dropped) =
            earlier
                .snapshot
                .lasting_changes_to(self.config, self.dir, true)?;
        let fields = Vec::from_iter(
            changes
                .differences()
                .iter()
                .filter(|difference| !is_of_input(difference) && !is_of_secret(difference)),
        );
        let fields = listing("the config differs".to_owned(), &fields).or_else(|| {
            let key = dropped.first()?.key()?;
            Some(Problem::invalid(format!(
                "the run had `{key}`, which was removed"
            )))
        });
        let fields = fields.map(|problem| {
            problem.with_help("give the run's own values, or start from it with `--from`")
        });
        let (inputs, code) = (
            self.changed_inputs(changes.differences()),
            self.changed_code(earlier),
        );
        let parent = self.take_parent(earlier);
        self.conclude([
            (fields, None),
            (inputs, Some("inputs")),
            (parent, Some("inputs")),
            (code, Some("code")),
        ])
    }

    fn changed_inputs(&self, differences: &[Difference]) -> Option<Problem> {
        let changed = Vec::from_iter(
            differences
                .iter()
                .filter(|difference| is_of_input(difference)),
        );
        let help = "give the path of the earlier data, or go on with `--accept inputs`";
        listing("the contents of an input have changed".to_owned(), &changed)
            .map(|problem| problem.with_help(help))
    }

    fn changed_code(&mut self, earlier: &Earlier) -> Option<Problem> {
        let store = stored::sweep_of(&earlier.dir).unwrap_or(earlier.dir.clone());
        let codes = Vec::from_iter(
            earlier
                .starts()
                .filter_map(|start| Identity::of(&start.record[code::KEY])),
        );
        if codes.iter().any(|code| !code.is(&codes[0])) {
            let problem = Problem::invalid(
                "no one program repeats the run, since it was resumed with other code",
            );
            let first = earlier.dir.join(stored::SNAPSHOTS).join("1");
            return Some(problem.with_help(format!(
                "reproduce its first start, `{}`, or add `--accept code`",
                first.display()
            )));
        }
        match self.code.likeness(&earlier.snapshot.record, &store) {
            Likeness::Same => {}
            Likeness::Likely(warning) => self.snapshot.warnings.push(warning.logged()),
            Likeness::Different(problem) => return Some(problem),
        }
        None
    }

    /// The reproduction of a fork is a fork of the same run. The problem says that this is gone.
    fn take_parent(&mut self, earlier: &Earlier) -> Option<Problem> {
        let (parent, entry) = (
            Parent::of(&earlier.snapshot.record, &earlier.dir)?,
            &earlier.snapshot.record[parent::KEY],
        );
        let Some(snapshot) = Parent::snapshot(entry, &parent.dir) else {
            let problem = Problem::invalid(format!(
                "the run was forked from `{}`, which is not there",
                parent.dir.display()
            ));
            return Some(problem.with_help("copy that run too, to the same place beside this one"));
        };
        self.snapshot
            .record
            .push((parent::KEY, Parent::entry(&parent.dir, &snapshot, self.dir)));
        None
    }

    fn warn(&mut self, message: String) {
        self.snapshot
            .warnings
            .push(Problem::new(ProblemKind::Ignored, message).logged());
    }

    /// Fails with the problems that the user has not accepted, and records those that were. Each comes with the word that accepts it.
    fn conclude<const N: usize>(
        &mut self,
        found: [(Option<Problem>, Option<&'static str>); N],
    ) -> Result<()> {
        let (mut problems, mut accepted) = (Vec::new(), Vec::new());
        for (problem, word) in found {
            match word.filter(|&word| {
                if word == "code" {
                    self.accepted.code
                } else {
                    self.accepted.inputs
                }
            }) {
                Some(word) => accepted.extend(problem.map(|_| word)),
                None => problems.extend(problem),
            }
        }
        accepted.dedup();
        self.snapshot
            .record
            .extend((!accepted.is_empty()).then(|| ("accepted", accepted.into())));
        Error::check(problems)
    }
}
