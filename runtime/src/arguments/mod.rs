//! `key=value` and its relatives, one to an argument or joined by commas.

pub(crate) mod marked;

use std::ffi::OsString;
use std::ops::Range;

use hyperconf_core::format::inline;
use hyperconf_core::merge::{Action, Change, Layer};
use hyperconf_core::{
    Field, Format, FormatExt, Key, Medium, Node, Origin, OriginExt, Problem, ProblemExt, Record,
    Role, Schema, Segment, Trail, Value, ValueExt, View, key,
};

/// The number of an argument that a sweep's file made, since it has none on the command line.
pub(crate) const FROM_SWEEP_FILE: usize = 0;

/// One argument, taken apart.
#[derive(Clone)]
pub(crate) struct Assignment {
    /// Whether it has `+` or `++`.
    pub adds: bool,
    /// Whether it is a flag that an earlier flag has set too, as in `--tags a --tags b`.
    pub is_repeat: bool,
    /// Whether clap has parsed it. Its value is then final, and is not read again for references, `null` or quotes.
    pub is_parsed: bool,
    pub action: Action,
    pub path: Vec<Segment>,
    pub key: Origin,
    /// If it is plain text, the merge parses it once the type is known.
    pub value: Value,
}

impl Assignment {
    /// The change that it makes at `path`.
    pub fn to_change(&self, path: &[Segment], mut layer: Layer) -> Change {
        layer.adds = self.adds;
        if self.is_parsed {
            layer = layer.resolved();
        }
        let new = if matches!(self.value.node, Node::Plain(_)) && !self.is_parsed {
            Change::unparsed
        } else {
            Change::new
        };
        let mut change = new(
            path_of(
                path,
                if self.is_parsed {
                    &self.value.origin
                } else {
                    &self.key
                },
            ),
            self.action,
            self.value.clone(),
            layer,
        );
        change.is_repeat = self.is_repeat;
        change
    }

    fn is_flag(&self) -> bool {
        self.action == Action::Set
            && self
                .key
                .document()
                .is_some_and(|word| word.text.starts_with("--"))
    }

    /// Notes whether it repeats one of the `earlier` arguments.
    fn after(mut self, earlier: &[Self]) -> Self {
        let plain = |key: &Origin| key.text().replace('-', "_");
        let is_same = |other: &&Self| {
            other.key.text().len() == self.key.text().len() && plain(&other.key) == plain(&self.key)
        };
        self.is_repeat = self.is_flag() && earlier.iter().rfind(is_same).is_some_and(Self::is_flag);
        self
    }

    /// The argument as it was typed, or as `key=value` if it was a flag.
    pub fn text(&self) -> String {
        match self
            .key
            .document()
            .filter(|_| self.key.argument().is_some())
        {
            Some(argument) if !argument.text.starts_with("--") => argument.text.clone(),
            _ => format!(
                "{}={}",
                self.key.text(),
                self.value
                    .spelling()
                    .map_or_else(|| self.value.to_string(), str::to_owned)
            ),
        }
    }

    /// The argument of this `number` that would be written with these parts. `key` may start with `+`.
    #[cfg(any(feature = "sweep", feature = "clap"))]
    pub fn new(number: usize, key: &str, action: Action, value: &str) -> Self {
        let (before, between) = match action {
            Action::Remove => ("~", ""),
            Action::Append => ("", "+="),
            _ => ("", "="),
        };
        let whole = Origin::whole(medium(number), format!("{before}{key}{between}{value}"));
        let (name, end, length) = (
            key.trim_start_matches('+'),
            before.len() + key.len(),
            whole.text().len(),
        );
        Self {
            adds: name != key,
            is_repeat: false,
            is_parsed: false,
            action,
            path: key::scan(name)
                .map_or_else(|| vec![Segment::Key(name.to_owned())], |(path, _)| path),
            key: whole.slice(end - name.len()..end),
            value: unparsed(whole.slice(length - value.len()..length)),
        }
    }

    /// Gives the key at `path` a value that clap has parsed.
    #[cfg(any(feature = "sweep", feature = "clap"))]
    pub fn parsed(path: hyperconf_core::KeyPath, value: Value) -> Self {
        let flag = Origin::whole(
            medium(value.origin.argument().unwrap_or(1)),
            format!("--{path}"),
        );
        Self {
            is_parsed: true,
            ..Self::set(path.0, flag.slice(2..flag.text().len()), value)
        }
    }

    fn set(path: Vec<Segment>, key: Origin, value: Value) -> Self {
        Self {
            adds: false,
            is_repeat: false,
            is_parsed: false,
            action: Action::Set,
            path,
            key,
            value,
        }
    }
}

/// The keys of a path that was written at `origin`.
pub(crate) fn path_of(segments: &[Segment], origin: &Origin) -> Vec<Key> {
    let key = |segment: &Segment| Key::of_segment(segment.clone(), origin.clone());
    segments.iter().map(key).collect()
}

fn medium(number: usize) -> Medium {
    match number {
        FROM_SWEEP_FILE => Medium::text("sweep file"),
        number => Medium::Argument(number),
    }
}

fn unparsed(origin: Origin) -> Value {
    Value::new(Node::Plain(origin.text().into()), origin)
}

/// What stands before the value in `+model.depth=50`.
struct Head {
    adds: bool,
    pub action: Action,
    path: Vec<Segment>,
    pub key: Range<usize>,
    /// Where the value starts.
    pub length: usize,
}

impl Head {
    /// `spaced` allows spaces around the `=`, as in `a = 1, b = 2`.
    pub fn parse(text: &str, spaced: bool) -> Option<Self> {
        let skip = |text| if spaced { str::trim_start(text) } else { text };
        let marked = skip(text);
        let prefixes = &["--", "++", "+", "~", ""];
        let prefix = *prefixes.iter().find(|&it| marked.starts_with(it))?;
        let start = text.len() - marked.len() + prefix.len();
        let (path, key_length) = key::scan(&text[start..])?;
        let rest = skip(&text[start + key_length..]);
        let (action, value) = match (prefix, rest.strip_prefix("+=")) {
            ("~", _) if text[start..].starts_with('/') => return None,
            ("~", _) if rest.is_empty() || (spaced && rest.starts_with(',')) => {
                (Action::Remove, rest)
            }
            ("~", _) => return None,
            (_, Some(value)) => (Action::Append, value),
            (_, None) => (Action::Set, rest.strip_prefix('=')?),
        };
        Some(Self {
            adds: prefix.starts_with('+'),
            action,
            path,
            key: start..start + key_length,
            length: text.len() - skip(value).len(),
        })
    }

    /// The assignment in `whole`, which starts with this head.
    fn assignment(self, whole: &Origin) -> Assignment {
        Assignment {
            adds: self.adds,
            is_repeat: false,
            is_parsed: false,
            action: self.action,
            path: self.path,
            key: whole.slice(self.key),
            value: unparsed(whole.slice(self.length..whole.text().len())),
        }
    }
}

/// Reads numbered arguments. With `takes_positional`, values may come first, in field order.
pub(crate) fn read(
    arguments: &[(usize, OsString)],
    schema: &'static Schema,
    takes_positional: bool,
    problems: &mut Vec<Problem>,
) -> Vec<Assignment> {
    let spelled_out = marked::spell_out(arguments, schema, problems);
    let arguments = spelled_out.as_deref().unwrap_or(arguments);
    let section = schema
        .section()
        .filter(|_| takes_positional && !marked::has_positional(schema));
    let mut fields = section.map(Record::keyed_fields).unwrap_or_default();
    fields.retain(|field| field.role != Role::Computed);
    let (mut assignments, mut positional) = (Vec::new(), Vec::new());
    let mut index = 0;
    while let Some((number, argument)) = arguments.get(index) {
        let origin = Origin::whole(medium(*number), argument.to_string_lossy().into_owned());
        let outcome = if argument.to_str().is_none() {
            Err(Problem::syntax(
                "this argument is not valid Unicode",
                &origin,
            ))
        } else if let Some(head) = Head::parse(origin.text(), false) {
            let assignment = head.assignment(&origin);
            problems.extend(given_twice(&assignment, &positional, &fields));
            Ok(assignment)
        } else if origin.text().starts_with("--") {
            let next = arguments.get(index + 1).filter(|it| it.0 == number + 1);
            let read = flag(&origin, *number, next.and_then(|it| it.1.to_str()), schema);
            index += usize::from(matches!(read, Ok((_, true))));
            read.map(|(assignment, _)| assignment)
        } else if section.is_none() || positional.len() < index || origin.text().contains('=') {
            Err(not_an_assignment(&origin, section.is_some()))
        } else if let Some(field) = fields.get(index) {
            positional.push(origin.clone());
            let path = vec![Segment::Key(field.key.to_owned())];
            Ok(Assignment::set(path, origin.clone(), unparsed(origin)))
        } else {
            positional.push(origin.clone());
            let problem = Problem::syntax("too many positional values", &origin);
            Err(problem.with_help(format!("the config takes {}", fields.len())))
        };
        match outcome {
            Ok(assignment) => assignments.push(assignment.after(&assignments)),
            Err(problem) => problems.push(problem),
        }
        index += 1;
    }
    assignments
}

/// The problem with naming a field that has had a positional value.
fn given_twice(
    assignment: &Assignment,
    positional: &[Origin],
    fields: &[&Field],
) -> Option<Problem> {
    let ([Segment::Key(key)], Action::Set) = (&assignment.path[..], assignment.action) else {
        return None;
    };
    let position = fields.iter().position(|field| field.is_called(key))?;
    let path = Trail::ROOT.key(fields[position].key).path();
    Some(Problem::duplicate_key(
        path,
        positional.get(position)?,
        &assignment.key,
    ))
}

/// Reads `--key value`, `--flag` or `--no-flag`, and says whether it took the `next` argument.
fn flag(
    origin: &Origin,
    number: usize,
    next: Option<&str>,
    schema: &'static Schema,
) -> Result<(Assignment, bool), Problem> {
    let text = origin.text();
    let scan = |start: usize| match key::scan(&text[start..])? {
        (path, length) if start + length == text.len() => Some(path),
        _ => None,
    };
    let switch = |path, start, word| {
        let value = Value::plain(word, origin.clone());
        Assignment::set(path, origin.slice(start..text.len()), value)
    };
    let path = scan(2).ok_or_else(|| not_an_assignment(origin, false))?;
    let target = schema.at(&path).map(Schema::core);
    let can_be_switch = |target: Option<&Schema>| {
        target.is_none_or(|it| matches!(it, Schema::Bool | Schema::Any | Schema::Opaque))
    };

    let is_declared = target.is_some_and(|it| !matches!(it, Schema::Any));
    if text.starts_with("--no-")
        && !is_declared
        && let Some(negated) = scan(5)
    {
        if !can_be_switch(schema.at(&negated).map(Schema::core)) {
            let message = "only `true` or `false` can be switched off with `--no-`";
            return Err(Problem::syntax(message, origin));
        }
        return Ok((switch(negated, 5, "false"), false));
    }
    let next = next.filter(|next| match target {
        _ if next.starts_with("--") => false,
        // In a sweep it may be an axis, such as `true,false` or `choice(true,false)`.
        Some(Schema::Bool) if !next.contains([',', '(']) => {
            matches!(View::of_plain(next), View::Bool(_) | View::Integer(_))
        }
        _ => !can_be_switch(target) || Head::parse(next, false).is_none(),
    });
    match next {
        Some(value) => {
            let both = Origin::whole(Medium::Argument(number), format!("{text} {value}"));
            let value = unparsed(both.slice(text.len() + 1..both.text().len()));
            let key = both.slice(2..text.len());
            Ok((Assignment::set(path, key, value), true))
        }
        None if can_be_switch(target) => Ok((switch(path, 2, "true"), false)),
        None => Err(Problem::syntax(format!("`{text}` needs a value"), origin)),
    }
}

fn not_an_assignment(origin: &Origin, takes_positional: bool) -> Problem {
    let help = if origin.text().starts_with('~') && origin.text().contains('=') {
        Some("`~key` removes a key, and takes no value")
    } else if origin.text().contains('=') {
        Some("what stands before the first `=` is not a key")
    } else if takes_positional {
        Some("positional values come before any `key=value`")
    } else {
        let is_file = Format::of(origin.text().as_ref()).is_ok();
        is_file.then_some("a file is given with `-c`, or to the loader")
    };
    Problem::syntax("expected `key=value`", origin).maybe_help(help)
}

/// Whether `text` is `a=1,b=2`, and not a YAML or JSON map.
pub(crate) fn is_joined(text: &str) -> bool {
    Head::parse(text, true).is_some()
}

/// Reads `a=1,b.c=[1,2]`.
pub(crate) fn read_joined(source: &Origin) -> Result<Vec<Assignment>, Problem> {
    let text = source.text();
    let mut assignments = Vec::new();
    let mut start = 0;
    while !text[start..].trim().is_empty() {
        let Some(head) = Head::parse(&text[start..], true) else {
            return Err(not_an_assignment(&source.slice(start..start), false));
        };
        // A value runs on past a comma until the next assignment, for `tags=a,b`.
        let mut end = start + head.length;
        loop {
            end += inline::item_length(&text[end..]);
            let next = text.get(end + 1..).unwrap_or_default();
            if next.trim().is_empty() || head.action == Action::Remove || is_joined(next) {
                break;
            }
            if next.trim_start().starts_with(',') {
                return Err(not_an_assignment(&source.slice(end + 1..end + 1), false));
            }
            end += 1;
        }
        let assignment =
            head.assignment(&source.slice(start..start + text[start..end].trim_end().len()));
        refuse_unclosed(&assignment.value.origin)?;
        assignments.push(assignment);
        start = (end + 1).min(text.len());
    }
    Ok(assignments)
}

/// Refuses a value whose open quote or bracket has swallowed the assignments after it.
fn refuse_unclosed(value: &Origin) -> Result<(), Problem> {
    let text = value.text();
    let is_open = || inline::length_until(&format!("{text}\0"), b"\0") > text.len();
    if text.split(',').skip(1).any(is_joined) && is_open() {
        let problem = Problem::syntax("a quote or a bracket is not closed", value);
        return Err(problem.with_help("close it, or put the value in quotes"));
    }
    Ok(())
}
