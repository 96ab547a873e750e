//! One stable sort for all element types.
//!
//! The standard sort is compiled again for each element type and each comparison, and was a
//! tenth of this library's build. This one sorts positions, so it is compiled once.

use std::cmp::Ordering;

pub fn by<T>(items: &mut [T], compare: &dyn Fn(&T, &T) -> Ordering) {
    for (a, b) in swaps(items.len(), &|a, b| compare(&items[a], &items[b])) {
        items.swap(a, b);
    }
}

/// The swaps that put `length` items in order.
fn swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources = Vec::from_iter(0..length);
    sources.sort_by(|&a, &b| compare(a, b));
    let mut swaps = Vec::new();
    for start in 0..length {
        // Follows one cycle of the permutation, and marks its places as done.
        let mut place = start;
        while sources[place] != start {
            swaps.push((place, sources[place]));
            place = std::mem::replace(&mut sources[place], place);
        }
        sources[place] = place;
    }
    swaps
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for length in 0..60 {
            let mut ours = Vec::from_iter((0..length).map(|at| ((at * 37 + length) % 11, at)));
            let mut expected = ours.clone();
            expected.sort_by_key(|item| item.0);
            super::by(&mut ours, &|a, b| a.0.cmp(&b.0));
            assert_eq!(ours, expected);
        }
    }
}
