//! Python's `//` and `%`, which round down where Rust's round towards zero.

/// The quotient, unless it overflows, and the remainder. `b` must not be zero.
pub fn divide_integers(a: i128, b: i128) -> (Option<i128>, i128) {
    let (quotient, rest) = (a.checked_div(b), a.wrapping_rem(b));
    if rest != 0 && (rest < 0) != (b < 0) {
        (quotient.map(|it| it - 1), rest + b)
    } else {
        (quotient, rest)
    }
}

/// The quotient and the remainder, with the same rounding and signs of zero as CPython's.
pub fn divide_floats(a: f64, b: f64) -> (f64, f64) {
    let (mut quotient, mut rest) = ((a - a % b) / b, a % b);
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) {
        (quotient, rest) = (quotient - 1.0, rest + b);
    }
    // The division above may fall just short of a whole number.
    let quotient = match quotient - quotient.floor() > 0.5 {
        _ if quotient == 0.0 => quotient.copysign(a / b),
        true => quotient.floor() + 1.0,
        false => quotient.floor(),
    };
    (quotient, rest.copysign(b))
}
