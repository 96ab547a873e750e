//! A metric's curves, as an SVG file.

use std::ops::Range;
use std::path::Path;

use hyperconf::run::report::{self, Mean};
use hyperconf::{Error, Result};
use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::curves::Curves;
use crate::output;

/// The first seven are Okabe and Ito's, which people with any kind of colour blindness can tell apart.
#[rustfmt::skip]
pub const COLOURS: [RGBColor; 10] = [
    RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167), RGBColor(230, 159, 0),
    RGBColor(86, 180, 233), RGBColor(0, 0, 0), RGBColor(136, 34, 85), RGBColor(153, 153, 51), RGBColor(140, 140, 140),
];
const WIDTH: u32 = 720;
const CHART_HEIGHT: u32 = 420;
const LINE_HEIGHT: u32 = 20;
const LEFT: i32 = 90;
/// How many characters of the legend fit in a line.
const LINE_LENGTH: usize = 78;
const FONT: (&str, u32) = ("sans-serif", 17);

type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub fn save(curves: &Curves<'_>, file: &Path) -> Result<()> {
    let mut legend = Vec::new();
    for (label, colour) in curves.labels().iter().zip(COLOURS) {
        legend.extend(
            wrapped(label)
                .into_iter()
                .zip([Some(colour)].into_iter().chain(std::iter::repeat(None))),
        );
    }
    let has_band = curves
        .drawn
        .iter()
        .flat_map(|(_, curve)| curve)
        .any(|(_, mean)| mean.deviation.is_some());
    legend.extend(has_band.then(|| {
        (
            "Each line is a mean, and its band is one standard deviation.".to_owned(),
            None,
        )
    }));

    let mut text = String::new();
    draw(curves, &legend, &mut text)
        .map_err(|error| Error::custom(format!("the plot cannot be drawn: {error}")))?;
    std::fs::write(file, text)
        .map_err(|error| Error::custom(format!("cannot write `{}`: {error}", file.display())))?;
    curves
        .remark()
        .inspect(|remark| output::report(&format_args!("warning: {remark}"), "\n"));
    Ok(())
}

/// A label's lines. They break between its settings where they can.
fn wrapped(label: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for piece in label.split_inclusive(", ").flat_map(|piece| {
        Vec::from_iter(
            Vec::from_iter(piece.chars())
                .chunks(LINE_LENGTH)
                .map(String::from_iter),
        )
    }) {
        match lines
            .last_mut()
            .filter(|line| line.chars().count() + piece.chars().count() <= LINE_LENGTH)
        {
            Some(line) => *line += &piece,
            None => lines.push(piece),
        }
    }
    lines
}

/// The ends of a mean's band.
fn band(mean: &Mean) -> [f64; 2] {
    [-1.0, 1.0].map(|sign| mean.value + sign * mean.deviation.unwrap_or(0.0))
}

/// From the least of `values` to the greatest, with this share of room at each end.
fn span(values: impl Iterator<Item = f64> + Clone, room: f64) -> Range<f64> {
    let (low, high) = (
        values.clone().fold(f64::INFINITY, f64::min),
        values.fold(f64::NEG_INFINITY, f64::max),
    );
    // Ticks cannot be worked out for a span that is empty, or too narrow for a float to divide.
    let room = if high - low > high.abs() * 1e-9 {
        (high - low) * room
    } else {
        high.abs().max(1e-9) * 0.1
    };
    low - room..high + room
}

fn draw(curves: &Curves<'_>, legend: &[(String, Option<RGBColor>)], text: &mut String) -> Drawn {
    let height = CHART_HEIGHT + LINE_HEIGHT * legend.len() as u32 + LINE_HEIGHT / 2;
    let page = SVGBackend::with_string(text, (WIDTH, height)).into_drawing_area();
    page.fill(&WHITE)?;
    let (above, below) = page.split_vertically(CHART_HEIGHT);
    let points = curves.drawn.iter().flat_map(|(_, curve)| curve);
    // A run that has diverged may have values whose differences no float can hold.
    let ends = points
        .flat_map(|(_, mean)| band(mean).into_iter().chain([mean.value]))
        .filter(|end| !end.is_nan())
        .map(|end| end.clamp(-1e300, 1e300));
    if curves.is_logarithmic {
        let exponents = span(ends.filter(|&end| end > 0.0).map(f64::log10), 0.04);
        let values =
            10_f64.powf(exponents.start.max(-300.0))..10_f64.powf(exponents.end.min(301.0));
        match exponents.end - exponents.start > 1.0 {
            true => chart(curves, &above, values.clone().log_scale(), values)?,
            // Within one power of ten, the crate's own ticks would be one or none.
            false => chart(
                curves,
                &above,
                values
                    .clone()
                    .log_scale()
                    .with_key_points(RangedCoordf64::from(values.clone()).key_points(8_usize)),
                values,
            )?,
        }
    } else {
        let values = span(ends, 0.04);
        chart(curves, &above, values.clone(), values)?;
    }
    for ((line, colour), top) in legend.iter().zip((0..).step_by(LINE_HEIGHT as usize)) {
        if let Some(colour) = colour {
            below.draw(&PathElement::new(
                [(LEFT, top + 7), (LEFT + 24, top + 7)],
                colour.stroke_width(3),
            ))?;
        }
        below.draw(&Text::new(line.as_str(), (LEFT + 32, top + 2), FONT))?;
    }
    page.present()
}

fn chart<Y>(
    curves: &Curves<'_>,
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    scale: Y,
    values: Range<f64>,
) -> Drawn
where
    Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let steps = span(
        curves
            .drawn
            .iter()
            .flat_map(|(_, curve)| curve)
            .map(|&(step, _)| step),
        0.0,
    );
    let mut chart = ChartBuilder::on(area)
        .margin(10)
        .margin_right(30)
        .x_label_area_size(50)
        .y_label_area_size(LEFT - 10)
        .build_cartesian_2d(steps, scale)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .x_labels(7)
        .y_labels(8)
        .x_label_formatter(&|step| {
            if step.fract() == 0.0 {
                step.to_string()
            } else {
                String::new()
            }
        })
        .y_label_formatter(&|value| report::number(*value))
        .label_style(FONT)
        .x_desc("step")
        .y_desc(report::printable(curves.metric))
        .draw()?;
    let inside = |value: f64| value.max(values.start).min(values.end);
    for ((_, curve), colour) in curves.drawn.iter().zip(COLOURS) {
        let edge = |side: usize| {
            curve
                .iter()
                .filter(|(_, mean)| mean.deviation.is_some())
                .map(move |(step, mean)| (*step, inside(band(mean)[side])))
        };
        let outline = Vec::from_iter(edge(0).chain(edge(1).rev()));
        chart.draw_series((!outline.is_empty()).then(|| Polygon::new(outline, colour.mix(0.2))))?;
    }
    // The first rows are drawn last, on top.
    for ((_, curve), colour) in curves.drawn.iter().zip(COLOURS).rev() {
        let points = curve.iter().map(|(step, mean)| (*step, inside(mean.value)));
        chart.draw_series(LineSeries::new(points.clone(), colour.stroke_width(2)))?;
        chart.draw_series(
            points
                .filter(|_| curve.len() == 1)
                .map(|point| Circle::new(point, 4, colour.filled())),
        )?;
    }
    Ok(())
}
