//! Defining and calling a file's own functions.

use std::rc::Rc;

use hyperconf_core::{Problem, ProblemExt};

use super::Evaluator;
use super::statement::Flow;
use crate::budget::{Outcome, raise};
use crate::heap::{Arguments, Closure, Data, Heap, Object};
use crate::syntax::tree::{Collection, Definition, Passing};

/// Calls may nest this many expressions and blocks for each level of the limit on nesting.
const DEPTH_PER_LEVEL: usize = 2;

impl Evaluator<'_> {
    pub(super) fn define(&mut self, definition: &Rc<Definition>) -> Outcome<Data> {
        let mut defaults = Vec::new();
        for parameter in &definition.parameters {
            defaults.push(
                parameter
                    .default
                    .as_ref()
                    .map(|it| self.evaluate(it))
                    .transpose()?,
            );
        }
        self.heap
            .budget
            .reserve::<Closure>(1 + defaults.len() + self.scopes.locals.len())?;
        // Its body may change a base's dict.
        self.has_touched_base = true;
        let closure = Closure {
            definition: Rc::clone(definition),
            defaults,
            scopes: self.scopes.clone(),
        };
        self.heap.closures.push(closure.into());
        Ok(Data::Closure(self.heap.closures.len() - 1))
    }
}

pub(crate) fn call(heap: &mut Heap, closure: &Closure, arguments: Arguments) -> Outcome<Object> {
    let limit = heap.budget.limits.nesting;
    if heap.depth > limit.saturating_mul(DEPTH_PER_LEVEL) {
        return Err(Problem::limit(format!(
            "calls nest deeper than the limit of {limit} levels allows"
        )));
    }
    let (site, mut scopes) = (heap.here, closure.scopes.clone());
    heap.budget.step(scopes.locals.len())?;
    scopes.locals.push((
        bind(heap, closure, arguments)?,
        Some(Rc::clone(&closure.definition)),
    ));
    let flow = Evaluator::within(heap, scopes).block(&closure.definition.body)?;
    heap.here = site;
    Ok(match flow {
        Flow::Return(value) => *value,
        _ => heap.object(Data::None),
    })
}

/// The dict of a call's parameters.
fn bind(
    heap: &mut Heap,
    closure: &Closure,
    Arguments { positional, named }: Arguments,
) -> Outcome<usize> {
    let Definition {
        name: function,
        parameters,
        ..
    } = &*closure.definition;
    let refusal = |reason: String| {
        raise(format!(
            "`{function}` cannot take these arguments: {reason}"
        ))
    };
    let (variables, by_name) = (
        heap.new_dict(parameters.len())?,
        heap.new_dict(named.len())?,
    );
    for entry in named {
        if let Some(first) = heap.insert(by_name, entry.key, entry.value)? {
            return Err(refusal(format!(
                "`{}` is given twice",
                first.data.as_text()?
            )));
        }
    }
    let mut positional = positional.into_iter();
    for (parameter, default) in parameters.iter().zip(&closure.defaults) {
        let (name, key) = (
            &parameter.name.text,
            Data::Text(Rc::clone(&parameter.name.text)),
        );
        let value = match parameter.passing {
            Passing::OtherPositions => heap
                .collection(Collection::Tuple, positional.by_ref().collect())
                .map(|it| heap.object(it))?,
            Passing::OtherNames => heap.object(Data::Dict(by_name)),
            passing => match (
                (passing == Passing::Either)
                    .then(|| positional.next())
                    .flatten(),
                heap.remove(by_name, &key)?,
            ) {
                (Some(_), Some(_)) => return Err(refusal(format!("`{name}` is given twice"))),
                (first, second) => first
                    .or(second)
                    .or(default.clone())
                    .ok_or_else(|| refusal(format!("`{name}` is missing")))?,
            },
        };
        heap.insert(variables, heap.object(key), value)?;
    }
    let takes_any = parameters
        .last()
        .is_some_and(|it| it.passing == Passing::OtherNames);
    match heap.dicts[by_name].entries.first().filter(|_| !takes_any) {
        Some((_, unknown)) => Err(refusal(format!(
            "it has no `{}`",
            unknown.key.data.as_text()?
        ))),
        None if positional.len() > 0 => Err(refusal("there are too many".into())),
        None => Ok(variables),
    }
}
