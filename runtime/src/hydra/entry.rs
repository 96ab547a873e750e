//! The entries of a defaults list, and the packages that they name.

use hyperconf_core::value::UNSET;
use hyperconf_core::{Node, Origin, OriginExt, Problem, ProblemExt, Value, ValueExt};

const GLOBAL: &str = "_global_";

pub(crate) enum Entry {
    /// `_self_`
    Own,
    Include(Include),
}

/// `optional db@backup: mysql`, or the bare `db/mysql`.
pub(crate) struct Include {
    /// As written: relative to the list's own group, unless it starts with `/`.
    pub group: String,
    pub package: Option<String>,
    pub(super) options: Options,
    /// Whether an argument or an `override` can choose other options.
    pub is_group: bool,
    pub is_optional: bool,
    pub is_override: bool,
    pub origin: Origin,
}

#[derive(Clone)]
pub(super) struct Options {
    /// `None` for `???`.
    pub names: Option<Vec<String>>,
    pub is_list: bool,
    pub origin: Origin,
}

impl Options {
    pub fn names(&self) -> &[String] {
        self.names.as_deref().unwrap_or_default()
    }

    pub fn has_reference(&self) -> bool {
        self.names().iter().any(|it| it.contains("${"))
    }

    /// Reads a name, a list of names, null or `???`.
    pub fn read(value: &Value) -> Result<Self, Problem> {
        let name = |value: &Value| match value.spelling() {
            Some(name) if !value.is_null() => Ok(name.to_owned()),
            _ => Err(malformed(&value.origin)),
        };
        let names = match &value.node {
            Node::List(items) => {
                let mut names = Vec::new();
                for item in items.iter() {
                    names.push(name(item)?);
                }
                Some(names)
            }
            _ if value.is_null() => Some(Vec::new()),
            _ if value.spelling() == Some(UNSET) => None,
            _ => Some(vec![name(value)?]),
        };
        let origin = value.origin.clone();
        let is_list = value.as_list().is_some();
        Ok(Self {
            names,
            is_list,
            origin,
        })
    }
}

impl Entry {
    pub(super) fn read(item: &Value) -> Result<Self, Problem> {
        let (head, origin, options) = match (item.pairs(), item.as_str()) {
            (_, Some("_self_")) => return Ok(Self::Own),
            (_, Some(path)) => (path, &item.origin, None),
            ([(key, value)], _) => (key.as_str(), &key.origin, Some(Options::read(value)?)),
            _ => return Err(malformed(&item.origin)),
        };
        let mut words: Vec<_> = head.split_whitespace().collect();
        let target = words.pop().ok_or_else(|| malformed(origin))?;
        if words
            .iter()
            .any(|word| !["optional", "override"].contains(word))
        {
            return Err(malformed(origin));
        }
        let (path, package) = split_package(target);
        let is_group = options.is_some();
        let (group, options) = match options {
            Some(options) => (path, options),
            None => {
                let plain = &path[..path.find("${").unwrap_or(path.len())];
                let (group, name) = path.split_at(plain.rfind('/').map_or(0, |slash| slash + 1));
                (group, Options::read(&Value::text(name, origin.clone()))?)
            }
        };
        Ok(Self::Include(Include {
            group: group.to_owned(),
            package: package.map(str::to_owned),
            options,
            is_group,
            is_optional: words.contains(&"optional"),
            is_override: is_group && words.contains(&"override"),
            origin: origin.clone(),
        }))
    }
}

fn malformed(origin: &Origin) -> Problem {
    Problem::syntax("this is not an entry of a Hydra defaults list", origin)
        .with_help("write `group: option`, a file's name or `_self_`")
}

pub(super) fn split_package(target: &str) -> (&str, Option<&str>) {
    target
        .split_once('@')
        .map_or((target, None), |(path, package)| (path, Some(package)))
}

/// The package in the last `# @package` comment at the top of a document.
pub(super) fn header(source: &Origin) -> Result<Option<String>, Problem> {
    let (mut package, mut start) = (None, 0);
    for line in source.text().split_inclusive('\n') {
        let origin = source.slice(start..start + line.len());
        start += line.len();
        let comment = line.trim().strip_prefix('#').map(str::trim_start);
        let words = comment
            .and_then(|it| it.strip_prefix('@'))
            .map(|it| Vec::from_iter(it.split_whitespace()));
        match words.as_deref() {
            None if !line.trim().is_empty() => break,
            Some(["package", name]) => package = Some((*name).to_owned()),
            Some(["package", ..]) => {
                let problem = Problem::syntax("`@package` takes one package", &origin);
                return Err(problem.with_help("put any comment on the next line"));
            }
            _ => {}
        }
    }
    Ok(package)
}

/// The keys of `written`, which is relative to `parent` unless it has `_global_`.
pub(super) fn place_package(
    parent: &[String],
    written: &str,
    group: &str,
    option: &str,
) -> Vec<String> {
    let mut package = parent.to_vec();
    for key in written.split(['.', '/']) {
        match key {
            "" | "_here_" => {}
            // Hydra searches the text for it, and skips the character after it. So `__global__` is the root too.
            _ if key.contains(GLOBAL) => {
                let rest = key.rsplit(GLOBAL).next().and_then(|it| it.get(1..));
                package = Vec::from_iter(rest.filter(|it| !it.is_empty()).map(str::to_owned));
            }
            "_group_" => group
                .split_terminator('/')
                .for_each(|it| package.push(it.to_owned())),
            "_name_" => package.push(option.to_owned()),
            _ => package.push(key.to_owned()),
        }
    }
    package
}
