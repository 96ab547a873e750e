//! The fast way to read a number as simple as `-12.5`, which nearly all are.

/// More digits than this may not fit 64 bits.
const MOST_DIGITS: usize = 18;
const POWERS: [u64; MOST_DIGITS + 1] = {
    let (mut powers, mut index) = ([1; MOST_DIGITS + 1], 1);
    while index <= MOST_DIGITS {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// Reads the first of `cells` if it is simple, and gives its length. The result is that of parsing an `f64` and casting it.
#[inline]
pub(super) fn number(cells: &[u8], mark: Option<u8>, separator: u8) -> Option<(f32, usize)> {
    let sign = usize::from(cells.first() == Some(&b'-'));
    let (mut digits, point) = append_digits(0, cells, sign);
    let (mut end, mut places) = (point, 0);
    if mark.is_some() && cells.get(point).copied() == mark {
        (digits, end) = append_digits(digits, cells, point + 1);
        places = end - point - 1;
    }
    if point == sign
        || point - sign + places > MOST_DIGITS
        || cells.get(end).is_some_and(|&byte| byte != separator)
    {
        return None;
    }
    let number = digits as i64 as f64 / POWERS[places] as i64 as f64;
    // Long digits are rounded twice, which matters only next to the midpoint of two `f32`s.
    let dropped_bits = number.to_bits() % (1 << 29);
    (dropped_bits.abs_diff(1 << 28) > 2).then(|| {
        (
            f32::from_bits((number as f32).to_bits() | (sign as u32) << 31),
            end,
        )
    })
}

#[inline]
fn append_digits(mut digits: u64, text: &[u8], mut end: usize) -> (u64, usize) {
    // A branch, and not a count, decides how far this goes, so the processor can run ahead to the next cell.
    while let Some(four) = text[end..]
        .first_chunk()
        .and_then(|&bytes| four_digits(bytes))
    {
        digits = digits.wrapping_mul(10_000).wrapping_add(four.into());
        end += 4;
    }
    while let Some(digit @ 0..10) = text.get(end).map(|byte| byte.wrapping_sub(b'0')) {
        digits = digits.wrapping_mul(10).wrapping_add(digit.into());
        end += 1;
    }
    (digits, end)
}

#[inline]
fn four_digits(bytes: [u8; 4]) -> Option<u32> {
    let ones = u32::from_le_bytes(bytes) ^ u32::from_le_bytes([b'0'; 4]);
    let are_digits = (ones.wrapping_add(0x7676_7676) | ones) & 0x8080_8080 == 0;
    are_digits.then(|| {
        let pairs = (ones * 10 + (ones >> 8)) & 0x00ff_00ff;
        (pairs & 0xff) * 100 + (pairs >> 16)
    })
}
