//! The tree-structured Parzen estimator (Bergstra 2011), with joint kernels as in Watanabe 2023.
//!
//! It splits the trials into the best few and the rest, and models each part as a mixture with one
//! kernel for each trial. It draws candidates from the first model, and prefers those that are the
//! most likely there compared with the second.

use std::f64::consts::{SQRT_2, TAU};

/// How many trials must have ended before the draws stop being uniform.
const STARTUP: usize = 10;
const CANDIDATES: usize = 24;
/// The share of the trials that count as the best, and the most that do.
const BEST: (f64, usize) = (0.1, 25);
/// The least width of a kernel, as a share of its axis.
const NARROWEST: f64 = 0.03;

#[derive(Clone, Copy)]
pub(crate) enum Dimension {
    /// A number from 0 up to 1.
    Share,
    /// The position of one of this many options, which have no order.
    Choice(usize),
}

/// A value for each dimension, or `None` where it has no effect.
pub(crate) type Draws = Vec<Option<f64>>;

/// SplitMix64.
pub(crate) struct Random(pub u64);

impl Random {
    /// From 0 up to 1.
    fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.share()).ln()).sqrt() * (TAU * self.share()).cos()
    }

    pub fn uniform(&mut self, dimensions: &[Dimension]) -> Draws {
        dimensions
            .iter()
            .map(|&it| Some(Kernel::Uniform.draw(it, self)))
            .collect()
    }
}

pub(crate) struct Tpe<'a> {
    best: Mixture<'a>,
    rest: Mixture<'a>,
}

impl<'a> Tpe<'a> {
    /// `ranked` are the trials with a result, the best first. `others` have failed or are still
    /// running, so the search is steered away from them. Returns `None` if it is too early.
    pub fn new(dimensions: &'a [Dimension], ranked: &[&Draws], others: &[&Draws]) -> Option<Self> {
        let all = ranked.len() + others.len();
        let count = ((BEST.0 * all as f64).ceil() as usize)
            .min(BEST.1)
            .min(ranked.len());
        let (best, rest) = ranked.split_at(count);
        (all >= STARTUP).then(|| Self {
            best: Mixture::new(dimensions, best, &|rank| {
                2.0 * (count - rank) as f64 / (count + 1) as f64
            }),
            rest: Mixture::new(dimensions, &[rest, others].concat(), &|_| 1.0),
        })
    }

    /// Candidates, the most promising first. `adjust` clears the draws that have no effect.
    pub fn candidates(&self, random: &mut Random, adjust: &dyn Fn(&mut Draws)) -> Vec<Draws> {
        let mut scored = Vec::new();
        for _ in 0..CANDIDATES {
            let mut draws = self.best.draw(random);
            adjust(&mut draws);
            scored.push((self.best.density(&draws) / self.rest.density(&draws), draws));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, draws)| draws).collect()
    }
}

/// What one trial says of one dimension.
#[derive(Clone, Copy)]
enum Kernel {
    Uniform,
    /// A normal distribution, cut off at 0 and 1. `height` is its density at the mean.
    Bell {
        mean: f64,
        width: f64,
        height: f64,
    },
    /// This option, or with the probability `strays` any option.
    Option {
        chosen: f64,
        strays: f64,
    },
}

impl Kernel {
    fn bell(mean: f64, width: f64) -> Self {
        let inside = (erf(mean / width / SQRT_2) + erf((1.0 - mean) / width / SQRT_2)) / 2.0;
        Self::Bell {
            mean,
            width,
            height: 1.0 / (width * TAU.sqrt() * inside),
        }
    }

    fn draw(self, dimension: Dimension, random: &mut Random) -> f64 {
        match (self, dimension) {
            (Self::Bell { mean, width, .. }, _) => loop {
                let share = mean + width * random.normal();
                if (0.0..1.0).contains(&share) {
                    break share;
                }
            },
            (Self::Option { chosen, strays }, _) if random.share() >= strays => chosen,
            (_, Dimension::Choice(count)) => (random.share() * count as f64).floor(),
            (_, Dimension::Share) => random.share(),
        }
    }
}

struct Mixture<'a> {
    dimensions: &'a [Dimension],
    /// They add up to 1. The last is that of a uniform component, so that no place is ruled out.
    weights: Vec<f64>,
    /// For each component, a kernel for each dimension.
    kernels: Vec<Kernel>,
}

impl<'a> Mixture<'a> {
    fn new(dimensions: &'a [Dimension], trials: &[&Draws], weight: &dyn Fn(usize) -> f64) -> Self {
        let components = trials.len() + 1;
        let mut kernels = vec![Kernel::Uniform; components * dimensions.len()];
        for (axis, dimension) in dimensions.iter().enumerate() {
            let mut values = Vec::from_iter(
                trials
                    .iter()
                    .enumerate()
                    .filter_map(|(trial, it)| Some((it[axis]?, trial))),
            );
            values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let count = (values.len() + 1) as f64;
            let narrowest = count.powi(-2).max(NARROWEST);
            for (position, &(value, trial)) in values.iter().enumerate() {
                // A kernel reaches to the farther of its neighbours, so it narrows where trials are dense.
                let gap = |to: usize| values.get(to).map_or(0.0, |it| (it.0 - value).abs());
                let width = gap(position.wrapping_sub(1)).max(gap(position + 1));
                kernels[trial * dimensions.len() + axis] = match dimension {
                    Dimension::Share => Kernel::bell(value, width.max(narrowest)),
                    Dimension::Choice(options) => Kernel::Option {
                        chosen: value,
                        strays: *options as f64 / (count + *options as f64),
                    },
                };
            }
        }
        let weights = (0..trials.len()).map(weight).chain([1.0]);
        Self {
            dimensions,
            weights: weights.map(|it| it / components as f64).collect(),
            kernels,
        }
    }

    fn components(&self) -> impl Iterator<Item = (f64, &[Kernel])> {
        self.weights
            .iter()
            .copied()
            .zip(self.kernels.chunks(self.dimensions.len()))
    }

    fn draw(&self, random: &mut Random) -> Draws {
        let mut left = random.share();
        let is_picked = |(weight, _): &(f64, _)| {
            left -= weight;
            left < 0.0
        };
        match self.components().find(is_picked) {
            Some((_, kernels)) => kernels
                .iter()
                .zip(self.dimensions)
                .map(|(kernel, &it)| Some(kernel.draw(it, random)))
                .collect(),
            None => random.uniform(self.dimensions),
        }
    }

    /// As a multiple of the uniform density.
    fn density(&self, draws: &Draws) -> f64 {
        let mut sum = 0.0;
        for (mut factor, kernels) in self.components() {
            let mut exponent = 0.0;
            for ((kernel, draw), dimension) in kernels.iter().zip(draws).zip(self.dimensions) {
                match (*kernel, *draw, *dimension) {
                    (
                        Kernel::Bell {
                            mean,
                            width,
                            height,
                        },
                        Some(draw),
                        _,
                    ) => {
                        exponent += ((draw - mean) / width).powi(2);
                        factor *= height;
                    }
                    (Kernel::Option { chosen, strays }, Some(draw), Dimension::Choice(count)) => {
                        factor *= strays
                            + if draw == chosen {
                                (1.0 - strays) * count as f64
                            } else {
                                0.0
                            };
                    }
                    _ => {}
                }
            }
            sum += factor * (-exponent / 2.0).exp();
        }
        sum
    }
}

/// For `x` from 0 up, to within 0.0005 (Abramowitz and Stegun, 7.1.27).
fn erf(x: f64) -> f64 {
    1.0 - (1.0 + x * (0.278_393 + x * (0.230_389 + x * (0.000_972 + x * 0.078_108)))).powi(-4)
}
