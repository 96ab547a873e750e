//! The numbers of an axis: evenly spaced, or drawn at random.

use hyperconf_core::value::number::{self, Decimal};

/// `range(start, stop, step)`, computed in decimal so that three steps of `0.1` give `0.3`.
pub(crate) struct DecimalRange {
    start: i128,
    step: i128,
    pub count: u128,
    /// How many decimal places `start` and `step` are shifted by. `None` for integers.
    places: Option<i64>,
}

impl DecimalRange {
    pub fn new(bounds: [&str; 3]) -> Option<Self> {
        let [start, stop, step] = bounds.map(|bound| {
            let (is_negative, digits) = number::split_sign(bound);
            Some((if is_negative { -1 } else { 1 }, Decimal::parse(digits)?))
        });
        let numbers = [start?, stop?, step?];
        let is_exact = |it: &Decimal<'_>, places| matches!(it.scaled(places), Some((_, true)));
        let places = (0..=38).find(|&places| numbers.iter().all(|it| is_exact(&it.1, places)))?;
        let is_float = numbers.iter().any(|(_, it)| !it.is_integer_literal());
        let [start, stop, step] =
            numbers.map(|(sign, it)| Some(sign * i128::try_from(it.scaled(places)?.0).ok()?));
        let (start, stop, step) = (start?, stop?, step.filter(|&it| it != 0)?);
        // A step that leads away from `stop` gives no values.
        let is_towards = (stop > start) == (step > 0);
        let distance = if is_towards { stop.abs_diff(start) } else { 0 };
        Some(Self {
            start,
            step,
            count: distance.div_ceil(step.unsigned_abs()),
            places: is_float.then_some(places),
        })
    }

    pub fn at(&self, index: u64) -> String {
        // The result lies between the bounds, even if the product alone would overflow.
        let distance = self.step.wrapping_mul(index.into());
        let units = self.start.wrapping_add(distance);
        let float = |places| format!("{units}e-{places}").parse::<f64>().ok();
        match self.places.and_then(float) {
            Some(float) => format!("{float:?}"),
            None => units.to_string(),
        }
    }
}

/// Numbers from `low` up to `high`. Only an interval of integers includes `high`.
pub(crate) struct Interval {
    pub low: f64,
    pub high: f64,
    pub is_logarithmic: bool,
    pub is_whole: bool,
}

impl Interval {
    /// A draw depends only on these arguments, so more axes or samples change no earlier draw.
    pub fn draw(&self, seed: u64, key: &str, sample: u64) -> String {
        let hash = hmac_sha256::Hash::hash(format!("{seed} {sample} {key}").as_bytes());
        let bits = hash.first_chunk().copied().map_or(0, u64::from_be_bytes);
        self.at((bits >> 11) as f64 / (1_u64 << 53) as f64)
    }

    /// The number that is this `share` of the way through it.
    pub fn at(&self, share: f64) -> String {
        let number = self.between(self.end(), share);
        match self.is_whole {
            true => number.floor().to_string(),
            false => format!("{number:?}"),
        }
    }

    /// The share that now gives the number which a search of version 1 got at `share`. Its integers ended below `high`.
    pub fn upgrade(&self, share: f64) -> f64 {
        if !self.is_whole {
            return share;
        }
        let [low, middle, end] = [
            self.low,
            self.between(self.high, share).floor() + 0.5,
            self.end(),
        ]
        .map(|number| self.scaled(number));
        (middle - low) / (end - low)
    }

    /// Each integer has the numbers that round down to it.
    fn end(&self) -> f64 {
        if self.is_whole {
            self.high.floor() + 1.0
        } else {
            self.high
        }
    }

    fn scaled(&self, number: f64) -> f64 {
        if self.is_logarithmic {
            number.ln()
        } else {
            number
        }
    }

    fn between(&self, end: f64, share: f64) -> f64 {
        let scaled = self.scaled(self.low) * (1.0 - share) + self.scaled(end) * share;
        let number = if self.is_logarithmic {
            scaled.exp()
        } else {
            scaled
        };
        number.clamp(self.low, end.next_down())
    }
}
