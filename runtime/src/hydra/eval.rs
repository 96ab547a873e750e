//! `${eval:'${n}-1'}`, which most Hydra projects register as Python's `eval`.

use std::sync::{Arc, Mutex, PoisonError};

use hyperconf_core::merge::Resolver;
use hyperconf_core::value::python;
use hyperconf_core::{Limits, Medium, Origin, OriginExt, ValueExt};

/// The resolver for one load. All its calls share one limit on steps.
pub(crate) fn eval(limits: Limits) -> (String, Resolver) {
    let left = Mutex::new(limits);
    let resolver: Resolver = Arc::new(move |call| {
        let [code] = call.arguments else {
            return Err(Some(call.misused("${eval:'${a} + 1'}")));
        };
        let source = Origin::whole(
            Medium::text("eval"),
            python::str(code.view()).trim().to_owned(),
        );
        let mut limits = left.lock().unwrap_or_else(PoisonError::into_inner);
        hyperconf_python::evaluate(&source, &mut limits)
            .map_err(|problem| Some(call.failed(&problem.message())))
    });
    ("eval".to_owned(), resolver)
}
