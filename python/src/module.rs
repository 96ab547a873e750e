//! One file and its bases, as one dict.

use std::collections::HashSet;
use std::rc::Rc;

use hyperconf_core::error::{Problem, ProblemKind};
use hyperconf_core::format::{BASE_KEYS, Reader};
use hyperconf_core::origin::Origin;
use hyperconf_core::value::Value;

use super::budget::{Budget, Outcome, raise};
use super::convert::Documents;
use super::evaluate::Evaluator;
use super::heap::{Data, Entry, Heap, Object, Site};
use super::syntax::tree::{Action, Form, Span, Statement};
use super::syntax::{self, Surroundings};
use super::{Host, Opened, Script};

const DEPRECATION: &str = "_deprecation_";
/// What reading a file costs besides its text, which bounds how many are read.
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
    let outcome = modules
        .module(source, None)
        .and_then(|Module { dict, helpers }| {
            let site = Site {
                document: 0,
                span: Span {
                    start: 0,
                    end: source.text().len() as u32,
                },
            };
            let value = modules.heap.export(
                &Object {
                    data: Data::Dict(dict),
                    site,
                },
                &modules.documents,
                0,
            )?;
            Ok(Script {
                value,
                helpers: helpers.iter().map(ToString::to_string).collect(),
            })
        });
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

/// A settled dict of variables.
struct Module {
    dict: usize,
    helpers: HashSet<Rc<str>>,
}

impl Modules<'_, '_> {
    /// Runs `source`, unless it is of another format and has been read as `data`.
    fn module(&mut self, source: &Origin, data: Option<&Value>) -> Outcome<Module> {
        self.heap.budget.step(STEPS_PER_FILE)?;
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
        self.lay_over(&mut base, own)?;
        Ok(base)
    }

    fn lay_over(&mut self, base: &mut Module, child: Module) -> Outcome<()> {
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

    /// Gives what the bases set, and what the file itself does.
    fn script(&mut self, source: &Origin, document: u32) -> Outcome<(Module, Module)> {
        let variable = |name: &str| self.host.variable(name);
        let reads_variables = self.host.reads_variables();
        let mut statements = syntax::parse(
            &Surroundings {
                source,
                variable: reads_variables.then_some(&variable),
            },
            &mut self.heap.budget,
        )?;
        let follows_bases = self.host.follows_bases();
        let mut paths = None;
        if let Some(position) = statements
            .iter()
            .position(names_bases)
            .filter(|_| follows_bases)
            && let Action::Assign(_, value) = statements.remove(position).action
        {
            paths = Some(Evaluator::new(&mut self.heap, document, None).evaluate(&value)?);
        }
        let mut base = self.bases(paths, source)?;

        let mut evaluator =
            Evaluator::new(&mut self.heap, document, follows_bases.then_some(base.dict));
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
                .note_at("it is first set", &first);
            self.reader
                .problems
                .push(problem.with_help("this one wins").into_warning());
        }

        let (dict, mut helpers) = (self.heap.new_dict(globals.len())?, usage.helpers);
        helpers.retain(|name| globals.contains_key(name));
        for (name, variable) in globals
            .into_iter()
            .filter(|(name, it)| !it.is_import && !name.starts_with("__"))
        {
            let value = self
                .heap
                .settled(variable.value, follows_bases.then_some(base.dict), 1)?;
            self.heap.insert(
                dict,
                Object {
                    data: Data::Text(name),
                    site: variable.site,
                },
                value,
            )?;
        }
        self.heap.dicts[dict].is_config = true;
        if has_touched_base
            && let Data::Dict(copy) = self
                .heap
                .settled(self.heap.object(Data::Dict(base.dict)), None, 0)?
                .data
        {
            base.dict = copy;
        }
        base.helpers.extend(usage.inherited_helpers);
        Ok((base, Module { dict, helpers }))
    }

    fn data(&mut self, value: &Value, document: u32) -> Outcome<(Module, Module)> {
        let object = self
            .heap
            .of_value(value, document)
            .and_then(|it| self.heap.settled(it, None, 0))?;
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
        Ok((
            self.bases(paths, &value.origin)?,
            Module {
                dict,
                helpers: HashSet::new(),
            },
        ))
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
            let written = path
                .data
                .as_text()
                .map_err(|_| raise("a base must be a path, or a list of paths"))?;
            let Opened {
                source,
                data,
                package,
            } = self
                .host
                .open(written, named_by, &self.chain, self.reader)?;
            let base = self.module(&source, data.as_ref())?;
            if let Some(package) = package {
                self.heap.here = path.site;
                for Entry { value, .. } in self.heap.entries(base.dict)? {
                    self.heap.set_scope(&value.data, &package)?;
                }
            }
            self.lay_over(&mut all, base)?;
        }
        Ok(all)
    }
}

fn names_bases(statement: &Statement) -> bool {
    matches!(&statement.action, Action::Assign(targets, _)
        if matches!(&targets[..], [only] if matches!(&only.form, Form::Name(name) if BASE_KEYS.contains(&&**name))))
}
