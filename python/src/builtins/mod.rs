//! The functions and methods that a config can call.

mod arguments;
mod collection;
mod function;
mod math;
mod string;

use hyperconf_core::Problem;

use super::budget::{Outcome, WRITE_IT_OUT, unsupported};
use super::heap::{Arguments, Data, Heap, Imported, Object};

/// The names of the built-in functions, separated by spaces.
const FUNCTIONS: &str = "dict abs all any bool chr divmod enumerate float format int isinstance len list max min ord pow print range repr \
    reversed round set sorted str sum tuple zip";
const OF_MODULES: &str = "copy.copy copy.deepcopy os.environ.get os.getenv os.path.basename os.path.dirname os.path.join";

/// The built-in function of this name.
pub(super) fn function(name: &str) -> Option<Data> {
    FUNCTIONS
        .split(' ')
        .find(|&it| it == name)
        .map(Data::Function)
}

impl Heap {
    /// What an import gives: one of our functions or constants, or else only a name.
    pub fn import(&mut self, path: String, shown: String, written: String) -> Outcome<Data> {
        self.budget
            .reserve::<u8>(path.len() + shown.len() + written.len() + size_of::<Imported>())?;
        match OF_MODULES
            .split(' ')
            .find(|&it| it == path)
            .map(Data::Function)
            .or_else(|| math::member(&path))
        {
            Some(known) => Ok(known),
            None => Ok(Data::Imported(
                Imported {
                    path,
                    shown,
                    written,
                }
                .into(),
            )),
        }
    }

    pub fn call(&mut self, callee: &Data, arguments: Arguments) -> Outcome<Object> {
        match callee {
            Data::Function(name) => function::call(self, name, arguments.of(name)),
            Data::Closure(index) => {
                let closure = std::rc::Rc::clone(&self.closures[*index]);
                (self.call_closure)(self, &closure, arguments)
            }

            Data::Imported(it) => Err(unsupported(
                format_args!("calling `{}`", it.shown),
                &format!(
                    "imported code does not run; {WRITE_IT_OUT}, or write `dict(type={}, ...)`",
                    it.shown
                ),
            )),
            _ => Err(callee.is_not("a function")),
        }
    }

    pub fn call_method(
        &mut self,
        owner: &Data,
        name: &str,
        arguments: Arguments,
    ) -> Outcome<Object> {
        let arguments = arguments.of(name);
        match *owner.known()? {
            Data::Text(ref text) => {
                string::method(self, text, name, arguments).map(|data| self.object(data))
            }
            Data::List(list) => collection::of_list(self, list, name, arguments),
            Data::Tuple(tuple) if matches!(name, "count" | "index") => {
                collection::of_list(self, tuple, name, arguments)
            }
            Data::Dict(dict) => collection::of_dict(self, dict, name, arguments),
            Data::Set(set) => {
                collection::of_set(self, set, name, arguments).map(|data| self.object(data))
            }
            _ => Err(no_method(owner.noun(), name)),
        }
    }
}

fn no_method(noun: &str, name: &str) -> Problem {
    unsupported(format_args!("the method `{name}` of {noun}"), WRITE_IT_OUT)
}
