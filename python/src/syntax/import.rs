//! `import`, and mmengine's `with read_base():`.

use hyperconf_core::ProblemExt;

use super::parser::Parser;
use super::token::{DEDENT, INDENT, Kind, NEWLINE};
use super::tree::{Action, BaseImport, Import, Name};
use crate::budget::{Outcome, no_open, unsupported};

impl Parser<'_> {
    fn dotted(&mut self, mut path: String) -> Outcome<String> {
        while self.eat(".") {
            path = path + "." + &self.name()?.text;
        }
        Ok(path)
    }

    pub fn import(&mut self) -> Outcome<Action> {
        let mut imports = Vec::new();
        while imports.is_empty() || self.eat(",") {
            let top = self.name()?;
            let whole = self.dotted(top.text.to_string())?;
            let (path, variable) = if self.eat("as") {
                (whole, self.name()?)
            } else {
                (top.text.to_string(), top)
            };
            imports.push(Import {
                path,
                shown: variable.text.clone(),
                variable,
            });
        }
        Ok(Action::Import(imports))
    }

    pub fn import_from(&mut self) -> Outcome<Action> {
        let module = self.module()?;
        if self.symbol() == "*" {
            let instead =
                "import each name, or put the import of a config file under `with read_base():`";
            return Err(unsupported("`import *`", instead).at(&self.origin(self.here())));
        }
        self.imported_names(&module.text).map(Action::Import)
    }

    /// Reads what stands between `from` and `import`, and the `import`.
    fn module(&mut self) -> Outcome<Name> {
        let (start, mut module) = (self.here(), String::new());
        while matches!(self.symbol(), "." | "...") {
            module += self.symbol();
            self.next();
        }
        if module.is_empty() || self.symbol() != "import" {
            module += &self.name()?.text;
            module = self.dotted(module)?;
        }
        let span = self.since(start);
        self.expect("import").map(|()| Name {
            text: module.into(),
            span,
        })
    }

    fn imported_names(&mut self, module: &str) -> Outcome<Vec<Import>> {
        let (is_bracketed, mut imports) = (self.eat("("), Vec::new());
        while imports.is_empty() || (self.eat(",") && self.symbol() != ")") {
            let name = self.name()?;
            let (path, shown) = (format!("{module}.{}", name.text), name.text.clone());
            imports.push(Import {
                path,
                shown,
                variable: if self.eat("as") { self.name()? } else { name },
            });
        }
        if is_bracketed {
            self.expect(")")?;
        }
        Ok(imports)
    }

    pub fn with(&mut self) -> Outcome<Action> {
        let start = self.here();
        self.next();
        match self.next() {
            Some(Kind::Name(name)) if &*name == "read_base" && self.is_at_top() => {}
            Some(Kind::Name(name)) if &*name == "open" => {
                return Err(no_open().at(&self.origin(self.since(start))));
            }
            _ => {
                let instead = "only `with read_base():` is, outside any block";
                return Err(unsupported("this `with`", instead).at(&self.origin(self.since(start))));
            }
        }
        ["(", ")", ":"].iter().try_for_each(|it| self.expect(it))?;
        let is_block = self.eat(NEWLINE) && self.expect(INDENT).map(|()| true)?;
        let mut imports = Vec::new();
        while imports.is_empty() || (is_block && !self.eat(DEDENT)) {
            if !self.eat("from") {
                return Err(self.invalid(
                    "only `from ... import ...` can stand under `read_base()`",
                    self.here(),
                ));
            }
            let module = self.module()?;
            let names = if self.eat("*") {
                Vec::new()
            } else {
                self.imported_names(&module.text)?
            };
            imports.push(BaseImport { module, names });
            self.expect(NEWLINE)?;
        }
        Ok(Action::ReadBase(imports))
    }
}
