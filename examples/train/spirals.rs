//! The data: points on two interleaved spirals.

use std::f64::consts::{PI, TAU};

use crate::settings::Spirals;

/// Knuth's linear congruential generator, so that a seed gives one result everywhere.
pub struct Random(pub u64);

impl Random {
    /// A number from 0 up to 1.
    pub fn fraction(&mut self) -> f64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn around_zero(&mut self, spread: f64) -> f64 {
        (self.fraction() * 2.0 - 1.0) * spread
    }
}

pub struct Point {
    pub position: [f64; 2],
    pub is_second_spiral: bool,
}

pub fn draw(spirals: &Spirals, random: &mut Random) -> Vec<Point> {
    let point = |index: usize| {
        let is_second_spiral = index % 2 == 1;
        let along = random.fraction();
        let angle = along * TAU + if is_second_spiral { PI } else { 0.0 };
        let on_spiral = [angle.cos(), angle.sin()].map(|it| it * (0.2 + along * 1.8));
        Point {
            position: on_spiral.map(|it| it + random.around_zero(spirals.noise)),
            is_second_spiral,
        }
    };
    (0..spirals.points).map(point).collect()
}
