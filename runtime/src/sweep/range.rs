//! The numbers of an axis: evenly spaced, or drawn at random.

use hyperconf_core::value::number::{self, Decimal};

/// `range(start, stop, step)`, counted in decimal so that `0.1` three times is `0.3`.
pub(super) struct Range {
    start: i128,
    step: i128,
    pub count: u128,
    /// The numbers above are in units of ten to the minus this. `None` for integers.
    places: Option<i64>,
}

impl Range {
    pub fn new(bounds: [&str; 3]) -> Option<Self> {
        let parts = bounds
            .map(number::split_sign)
            .map(|(is_negative, digits)| Some((is_negative, Decimal::parse(digits)?)));
        let parts: Vec<_> = parts.into_iter().collect::<Option<_>>()?;
        let places = (0..=38).find(|&places| {
            parts
                .iter()
                .all(|(_, it)| it.scaled(places).is_some_and(|(_, is_exact)| is_exact))
        })?;
        let scaled = |(is_negative, decimal): &(bool, Decimal<'_>)| {
            Some(
                i128::try_from(decimal.scaled(places)?.0).ok()? * if *is_negative { -1 } else { 1 },
            )
        };
        let [start, stop, step] = [
            scaled(&parts[0])?,
            scaled(&parts[1])?,
            scaled(&parts[2]).filter(|&it| it != 0)?,
        ];
        let count = if (stop > start) == (step > 0) {
            stop.abs_diff(start).div_ceil(step.unsigned_abs())
        } else {
            0
        };
        Some(Self {
            start,
            step,
            count,
            places: parts
                .iter()
                .any(|(_, it)| !it.is_integer_literal())
                .then_some(places),
        })
    }

    pub fn at(&self, index: u64) -> String {
        // The result lies between the bounds, even if the product alone would overflow.
        let units = self
            .start
            .wrapping_add(self.step.wrapping_mul(index.into()));
        let float = self
            .places
            .and_then(|places| format!("{units}e-{places}").parse::<f64>().ok());
        float.map_or(units.to_string(), |float| format!("{float:?}"))
    }
}

/// From `low` up to but not including `high`.
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
    pub is_logarithmic: bool,
    pub is_whole: bool,
}

impl Interval {
    /// It depends only on its arguments, so adding an axis or more samples changes no earlier draw.
    pub fn draw(&self, seed: u64, key: &str, sample: u64) -> String {
        let hash = hmac_sha256::Hash::hash(format!("{seed} {sample} {key}").as_bytes());
        let bits = hash.first_chunk().copied().map_or(0, u64::from_be_bytes);
        let share = (bits >> 11) as f64 / (1_u64 << 53) as f64;
        let between = |low: f64, high: f64| low * (1.0 - share) + high * share;
        let number = if self.is_logarithmic {
            between(self.low.ln(), self.high.ln()).exp()
        } else {
            between(self.low, self.high)
        };
        let number = number.clamp(self.low, self.high.next_down());
        if self.is_whole {
            number.floor().to_string()
        } else {
            format!("{number:?}")
        }
    }
}
