//! One file and its bases, as one dict.

use std::collections::HashSet;
use std::rc::Rc;

use hyperconf_core::format::BASE_KEYS;
use hyperconf_core::{Origin, Problem, ProblemKind, Reader, Value};

use super::budget::{Budget, Outcome, raise};
use super::convert::Documents;
use super::evaluate::Evaluator;
use super::heap::{Data, Entry, Heap, Object, Site};
use super::syntax::tree::{Action, Form, Span, Statement};
use super::syntax::{self, SourceFile};
use super::{Host, Script};

const DEPRECATION: &str = "_deprecation_";
/// A fixed cost for each file, which bounds how many are read.
const STEPS_PER_FILE: usize = 1000;

/// Evaluates a file and its bases.
pub fn read(source: &Origin, host: &dyn Host, reader: &mut Reader<'_>) -> Outcome<Script> {
    let mut modules = Modules {
        heap: Heap::new(Budget::new(*reader.limits)),
        documents: Documents::default(),
        chain: Vec::new(),
        host,
        reader,
    };
    let outcome = modules.config(source);
    outcome.map_err(|problem| match problem.origin() {
        Some(_) => problem,
        None => problem.at(&modules.documents.origin(modules.heap.here)),
    })
}

struct Modules<'a, 'r> {
    heap: Heap,
    documents: Documents,
    /// The documents being read, each a base of the one before.
    chain: Vec<Origin>,
    host: &'a dyn Host,
    reader: &'a mut Reader<'r>,
}

/// The final variables of a file, as a dict.
struct Module {
    dict: usize,
    helpers: HashSet<Rc<str>>,
}

impl Modules<'_, '_> {
    fn config(&mut self, source: &Origin) -> Outcome<Script> {
        let Module { dict, helpers } = self.module(source, None)?;
        let span = Span::of(0..source.text().len());
        let root = Data::Dict(dict).at(Site { document: 0, span });
        Ok(Script {
            value: self.heap.export(&root, &self.documents, 0)?,
            helpers: helpers.iter().map(ToString::to_string).collect(),
        })
    }

    /// Runs `source`, unless it is of another format and has been read as `data`.
    fn module(&mut self, source: &Origin, data: Option<&Value>) -> Outcome<Module> {
        self.heap.budget.step(STEPS_PER_FILE)?;
        self.heap.budget.allow_for(source.text());
        self.heap.budget.reserve::<u8>(source.text().len())?;
        let document = self.documents.0.len() as u32;
        self.documents.0.push(source.clone());
        self.chain.push(source.clone());
        let (mut base, own) = match data {
            Some(data) => self.data(data, document)?,
            None => self.script(source, document)?,
        };
        self.chain.pop();
        if let Some(notice) = self.heap.remove(own.dict, &DEPRECATION.into())? {
            let problem = Problem::new(ProblemKind::Deprecated, "this file is deprecated")
                .at(&self.documents.origin(notice.site));
            self.reader.problems.push(problem.into_warning());
        }
        self.merge_into(&mut base, own)?;
        Ok(base)
    }

    fn merge_into(&mut self, base: &mut Module, child: Module) -> Outcome<()> {
        if self.heap.dicts[base.dict].entries.is_empty() {
            *base = child;
            return Ok(());
        }
        // Setting a base's helper again does not change what was computed from it.
        for entry in self.heap.dicts[child.dict].entries.values() {
            base.helpers
                .remove(entry.key.data.as_text().unwrap_or_default());
        }
        base.helpers.extend(child.helpers);
        self.heap.merge(base.dict, child.dict)
    }

    /// Runs a Python file. Returns the variables of its bases, and its own.
    fn script(&mut self, source: &Origin, document: u32) -> Outcome<(Module, Module)> {
        let variable = |name: &str| self.host.variable(name);
        let file = SourceFile {
            source,
            variable: self.host.reads_variables().then_some(&variable),
        };
        let mut statements = syntax::parse(&file, &mut self.heap.budget)?;
        let follows_bases = self.host.follows_bases();
        let mut paths = None;
        if follows_bases
            && let Some(position) = statements.iter().position(names_bases)
            && let Action::Assign(_, value) = statements.remove(position).action
        {
            paths = Some(Evaluator::new(&mut self.heap, document, None).evaluate(&value)?);
        }
        let mut base = self.bases(paths, source)?;

        let base_dict = follows_bases.then_some(base.dict);
        let mut evaluator = Evaluator::new(&mut self.heap, document, base_dict);
        evaluator.run(&statements)?;
        let Evaluator {
            globals,
            usage,
            has_touched_base,
            repeated_keys,
            ..
        } = evaluator;
        for sites in repeated_keys {
            let [first, second] = sites.map(|site| self.documents.origin(site));
            let problem = Problem::new(ProblemKind::DuplicateKey, "this key is set twice")
                .at(&second)
                .note_at("it is first set", &first)
                .with_help("this one wins");
            self.reader.problems.push(problem.into_warning());
        }

        let (dict, mut helpers) = (self.heap.new_dict(globals.len())?, usage.helpers);
        helpers.retain(|name| globals.contains_key(name));
        for (name, variable) in globals {
            if !variable.is_import && !name.starts_with("__") {
                let value = self.heap.finalized(variable.value, base_dict, 1)?;
                let key = Data::Text(name).at(variable.site);
                self.heap.insert(dict, key, value)?;
            }
        }
        self.heap.dicts[dict].is_config = true;
        if has_touched_base {
            let changed = self.heap.object(Data::Dict(base.dict));
            if let Data::Dict(copy) = self.heap.finalized(changed, None, 0)?.data {
                base.dict = copy;
            }
        }
        base.helpers.extend(usage.inherited_helpers);
        Ok((base, Module { dict, helpers }))
    }

    fn data(&mut self, value: &Value, document: u32) -> Outcome<(Module, Module)> {
        let object = self.heap.of_value(value, document)?;
        let object = self.heap.finalized(object, None, 0)?;
        let dict = match object.data {
            Data::Dict(dict) => dict,
            Data::None => self.heap.new_dict(0)?,
            _ => return Err(object.data.is_not("a map of settings")),
        };
        let mut paths = None;
        for key in BASE_KEYS {
            paths = self.heap.remove(dict, &key.into())?.or(paths);
        }
        self.heap.dicts[dict].is_config = true;
        let helpers = HashSet::new();
        Ok((self.bases(paths, &value.origin)?, Module { dict, helpers }))
    }

    /// Reads the bases that `paths` names, where later ones win.
    fn bases(&mut self, paths: Option<Object>, named_by: &Origin) -> Outcome<Module> {
        let mut all = Module {
            dict: self.heap.new_dict(0)?,
            helpers: HashSet::new(),
        };
        self.heap.dicts[all.dict].is_config = true;
        let Some(paths) = paths else { return Ok(all) };
        let paths = match paths.data {
            Data::List(_) | Data::Tuple(_) => self.heap.items(&paths.data)?,
            Data::None => Vec::new(),
            _ => vec![paths],
        };
        for path in paths {
            self.heap.here = path.site;
            let Data::Text(written) = &path.data else {
                return Err(raise("a base must be a path, or a list of paths"));
            };
            let opened = self
                .host
                .open(written, named_by, &self.chain, self.reader)?;
            let base = self.module(&opened.source, opened.data.as_ref())?;
            if let Some(package) = opened.package {
                self.heap.here = path.site;
                for Entry { value, .. } in self.heap.entries(base.dict)? {
                    self.heap.set_scope(&value.data, &package)?;
                }
            }
            self.merge_into(&mut all, base)?;
        }
        Ok(all)
    }
}

fn names_bases(statement: &Statement) -> bool {
    matches!(&statement.action, Action::Assign(targets, _)
        if matches!(&targets[..], [only] if matches!(&only.form, Form::Name(name) if BASE_KEYS.contains(&&**name))))
}
