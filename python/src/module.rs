//! One file and its bases, as one dict.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use hyperconf_core::format::BASE_KEYS;
use hyperconf_core::merge::Derivation;
use hyperconf_core::{
    Key, Limits, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Reader, Value,
};

use super::budget::{Budget, Outcome, raise, unsupported};
use super::convert::{Documents, Export};
use super::evaluate::{self, Evaluator};
use super::heap::{Data, Entry, Heap, Object, Site};
use super::inherit::DELETE;
use super::syntax::tree::{Action, BaseImport, Form, Span, Statement};
use super::syntax::{self, SourceFile};
use super::{Base, Host, Script, derivation};

const DEPRECATION: &str = "_deprecation_";
/// A fixed cost for each file, which bounds how many are read.
const STEPS_PER_FILE: usize = 1000;

/// Evaluates a file and its bases.
pub fn read(source: &Origin, host: &dyn Host, reader: &mut Reader<'_>) -> Outcome<Script> {
    let mut modules = Modules {
        heap: Heap::new(Budget::new(*reader.limits), evaluate::call),
        documents: Documents::default(),
        chain: Vec::new(),
        host,
        reader,
    };
    modules.heap.environment = host.environment();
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
    /// The variables that are no settings, but that `read_base` can import: imports and functions.
    code: Vec<Entry>,
    derivations: Vec<Derivation>,
}

impl Module {
    fn of(dict: usize) -> Self {
        Self {
            dict,
            helpers: HashSet::new(),
            code: Vec::new(),
            derivations: Vec::new(),
        }
    }
}

/// What a file imports under `read_base`.
#[derive(Default)]
struct Inherited {
    variables: Vec<Entry>,
    imports: HashSet<Rc<str>>,
    helpers: HashSet<Rc<str>>,
    derivations: Vec<Derivation>,
}

impl Inherited {
    fn add(&mut self, variable: Entry, is_import: bool) {
        if let Data::Text(name) = &variable.key.data {
            self.imports.remove(name);
            self.imports.extend(is_import.then(|| Rc::clone(name)));
        }
        self.variables.push(variable);
    }
}

impl Modules<'_, '_> {
    fn config(&mut self, source: &Origin) -> Outcome<Script> {
        let Module {
            dict,
            helpers,
            code,
            derivations,
        } = self.module(source, None)?;
        let span = Span::of(0..source.text().len());
        let root = Data::Dict(dict).at(Site { document: 0, span });
        let mut export = Export::new(&self.documents, self.host.writes_full_paths());
        let mut value = self.heap.export(&root, &mut export, 0)?;
        if export.keep_imports_apart() {
            value = self.heap.export(&root, &mut export, 0)?;
        }
        let key = |entry: &Entry| {
            Some(Key::text(
                entry.key.data.as_text().ok()?,
                self.documents.origin(entry.key.site),
            ))
        };
        Ok(Script {
            value,
            helpers: helpers.iter().map(ToString::to_string).collect(),
            derivations,
            left_out: code.iter().filter_map(key).collect(),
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
        base.code.extend(child.code);
        base.derivations
            .retain(|derivation| !self.replaces(child.dict, &derivation.key));
        base.derivations.extend(child.derivations);
        self.heap.merge(base.dict, child.dict)
    }

    /// Whether merging `dict` over a base would replace the base's value at `path`.
    fn replaces(&mut self, dict: usize, path: &[String]) -> bool {
        let Some((key, rest)) = path.split_first() else {
            return false;
        };
        match self
            .heap
            .lookup(dict, &key.as_str().into())
            .ok()
            .flatten()
            .map(|value| value.data)
        {
            Some(Data::Dict(inner))
                if !matches!(self.heap.lookup(inner, &DELETE.into()), Ok(Some(_))) =>
            {
                self.replaces(inner, rest)
            }
            found => found.is_some(),
        }
    }

    /// Runs a Python file. Returns the variables of its bases, and its own.
    fn script(&mut self, source: &Origin, document: u32) -> Outcome<(Module, Module)> {
        let file = SourceFile {
            source,
            environment: self.host.environment(),
        };
        let mut statements = syntax::parse(&file, &mut self.heap.budget)?;
        let follows_bases = self.host.follows_bases();
        let mut paths = None;
        if follows_bases
            && let Some(position) = statements.iter().position(names_bases)
            && let Action::Assign(_, value) = statements.remove(position).action
        {
            paths = Some(Evaluator::new(&mut self.heap, document, None)?.evaluate(&value)?);
        }
        let mut base = self.bases(paths, source)?;

        let mut inherited = self.read_base(&statements, source, document)?;

        let base_dict = follows_bases.then_some(base.dict);
        let mut evaluator = Evaluator::new(&mut self.heap, document, base_dict)?;
        evaluator.start_with(inherited.variables, inherited.imports)?;
        evaluator.run(&statements)?;
        let Evaluator {
            scopes,
            imports,
            usage,
            has_touched_base,
            ..
        } = evaluator;
        for sites in std::mem::take(&mut self.heap.repeated_keys) {
            let [first, second] = sites.map(|site| self.documents.origin(site));
            let problem = Problem::new(ProblemKind::DuplicateKey, "this key is set twice")
                .at(&second)
                .note_at("it is first set", &first)
                .with_help("this one wins");
            self.reader.problems.push(problem.into_warning());
        }

        let mut own = Module::of(self.heap.new_dict(0)?);
        own.derivations =
            derivation::of(&statements, inherited.derivations, &mut self.heap.budget)?;
        inherited.helpers.extend(usage.helpers);
        for Entry { key, value } in self.heap.entries(scopes.globals)? {
            let Data::Text(name) = &key.data else {
                continue;
            };
            if name.starts_with("__") {
                continue;
            } else if imports.contains(name) || matches!(value.data, Data::Closure(_)) {
                own.code.push(Entry { key, value });
                continue;
            } else if inherited.helpers.contains(name)
                || self
                    .heap
                    .read_in_calls
                    .contains(&(scopes.globals, Rc::clone(name)))
            {
                own.helpers.insert(Rc::clone(name));
            }
            let value = self.heap.finalized(value, base_dict, 1)?;
            self.heap.insert(own.dict, key, value)?;
        }
        self.heap.dicts[own.dict].is_config = true;
        if has_touched_base {
            let changed = self.heap.object(Data::Dict(base.dict));
            if let Data::Dict(copy) = self.heap.finalized(changed, None, 0)?.data {
                base.dict = copy;
            }
        }
        base.helpers.extend(usage.inherited_helpers);
        Ok((base, own))
    }

    /// Reads the files under `with read_base():`. As in mmengine, that comes before any other statement.
    fn read_base(
        &mut self,
        statements: &[Statement],
        source: &Origin,
        document: u32,
    ) -> Outcome<Inherited> {
        let (mut inherited, mut modules) = (Inherited::default(), HashMap::new());
        let mut blocks = statements.iter().filter_map(|it| match &it.action {
            Action::ReadBase(imports) => Some((
                imports,
                Site {
                    document,
                    span: it.span,
                },
            )),
            _ => None,
        });
        let Some((imports, site)) = blocks.next() else {
            return Ok(inherited);
        };
        let second = blocks.next();
        self.heap.here = second.map_or(site, |it| it.1);
        if second.is_some() {
            return Err(unsupported(
                "a second `read_base()`",
                "mmengine reads only the first; join them",
            ));
        } else if !self.host.follows_bases() {
            return Err(raise(
                "this file cannot import others, since the loader reads no bases",
            ));
        }
        for BaseImport {
            module: name,
            names,
        } in imports
        {
            self.heap.here = Site {
                document,
                span: name.span,
            };
            if !modules.contains_key(&name.text) {
                let opened =
                    self.host
                        .open(Base::Module(&name.text), source, &self.chain, self.reader)?;
                modules.insert(Rc::clone(&name.text), self.module(&opened.source, None)?);
            }
            let module = &modules[&name.text];
            let settings = self.heap.entries(module.dict)?;
            let is_imported = |derivation: &&Derivation| {
                names.is_empty()
                    || names.iter().any(|import| {
                        import.shown == import.variable.text && *import.shown == derivation.key[0]
                    })
            };
            inherited
                .derivations
                .extend(module.derivations.iter().filter(is_imported).cloned());
            let all = || {
                settings
                    .iter()
                    .map(|it| (it, false))
                    .chain(module.code.iter().map(|it| (it, true)))
            };
            if names.is_empty() {
                all().for_each(|(entry, is_code)| inherited.add(entry.clone(), is_code));
                inherited.helpers.extend(module.helpers.iter().cloned());
            }
            for import in names {
                self.heap.here = Site {
                    document,
                    span: import.variable.span,
                };
                self.heap.budget.step(settings.len() / 8)?;
                let found = all()
                    .find(|(it, _)| it.key.data.as_text().is_ok_and(|it| *it == *import.shown));
                let (entry, is_code) = found.ok_or_else(|| {
                    self.heap
                        .no_key(module.dict, &Data::Text(Rc::clone(&import.shown)))
                })?;
                let key = self
                    .heap
                    .object(Data::Text(Rc::clone(&import.variable.text)));
                inherited.add(
                    Entry {
                        key,
                        value: entry.value.clone(),
                    },
                    is_code,
                );
            }
        }
        Ok(inherited)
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
        Ok((self.bases(paths, &value.origin)?, Module::of(dict)))
    }

    /// Reads the bases that `paths` names, where later ones win.
    fn bases(&mut self, paths: Option<Object>, named_by: &Origin) -> Outcome<Module> {
        let mut all = Module::of(self.heap.new_dict(0)?);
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
                .open(Base::Path(written), named_by, &self.chain, self.reader)?;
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

/// Evaluates one expression, and takes the steps that it used off `limits`.
pub fn evaluate(source: &Origin, limits: &mut Limits) -> Outcome<Value> {
    let (mut heap, documents) = (
        Heap::new(Budget::new(*limits), evaluate::call),
        Documents::default(),
    );
    let mut run = || {
        let expression = syntax::parse_expression(source, &mut heap.budget)?;
        let value = Evaluator::new(&mut heap, 0, None)?.evaluate(&expression)?;
        heap.export(&value, &mut Export::new(&documents, false), 0)
    };
    let outcome = run();
    limits.steps = heap.budget.steps;
    outcome
}
