//! The keys that code names while it makes a preset. The config alone cannot show that one was given its default.

use std::cell::RefCell;

use crate::KeyPath;

thread_local! {
    /// The name of the type that is being watched, and its keys so far.
    static NAMED: RefCell<Option<(&'static str, Vec<KeyPath>)>> = const { RefCell::new(None) };
}

/// Calls `make`, and gives the keys that it has set in any config of the type `name`.
pub fn keys_named<R>(name: &'static str, make: impl FnOnce() -> R) -> (R, Vec<KeyPath>) {
    let outer = NAMED.replace(Some((name, Vec::new())));
    let made = make();
    (made, NAMED.replace(outer).unwrap_or_default().1)
}

/// Lets `add` note keys of the type `name`, if somebody is watching it.
pub(super) fn note(name: &str, add: &dyn Fn(&mut Vec<KeyPath>)) {
    NAMED.with_borrow_mut(|named| {
        if let Some((_, keys)) = named.as_mut().filter(|(watched, _)| *watched == name) {
            add(keys);
        }
    });
}
