//! A metric's curves, in characters.

use hyperconf::run::report::{Mean, number, printable};

use super::curves::Curves;

const WIDTH: usize = 64;
const HEIGHT: usize = 16;
/// More curves than this could not be told apart.
pub const MARKS: [char; 8] = ['*', '+', 'o', 'x', '#', '%', '@', '='];

/// The least and the greatest of `values`, and which of `cells` each value falls in.
fn scale(
    values: impl Iterator<Item = f64> + Clone,
    cells: usize,
) -> (f64, f64, impl Fn(f64) -> usize) {
    let (low, high) = (
        values.clone().fold(f64::INFINITY, f64::min),
        values.fold(f64::NEG_INFINITY, f64::max),
    );
    (low, high, move |value| {
        (((value - low) / (high - low) * (cells - 1) as f64).round() as usize).min(cells - 1)
    })
}

pub fn draw(plot: &Curves<'_>) -> String {
    let [scaled, unscaled]: [fn(f64) -> f64; 2] = if plot.is_logarithmic {
        [f64::ln, f64::exp]
    } else {
        [|value| value; 2]
    };
    let points = |(_, curve): &(_, Vec<(f64, Mean)>)| {
        Vec::from_iter(curve.iter().map(|(step, mean)| (*step, scaled(mean.value))))
    };
    let curves = Vec::from_iter(plot.drawn.iter().map(points));
    let (first, last, column) = scale(curves.iter().flatten().map(|it| it.0), WIDTH);
    let (low, high, height) = scale(curves.iter().flatten().map(|it| it.1), HEIGHT);
    let mut canvas = [[' '; WIDTH]; HEIGHT];
    // The first rows are drawn last, on top.
    for (curve, mark) in curves.iter().zip(MARKS).rev() {
        for points in curve.chunk_by(|a, b| column(a.0) == column(b.0)) {
            let mean = points.iter().map(|it| it.1 / points.len() as f64).sum();
            canvas[HEIGHT - 1 - height(mean)][column(points[0].0)] = mark;
        }
    }
    let mut text = printable(plot.metric) + "\n";
    for (position, line) in canvas.iter().enumerate() {
        let label = [(0, high), (HEIGHT - 1, low)]
            .iter()
            .find(|it| it.0 == position)
            .map(|it| number(unscaled(it.1)));
        text += &format!(
            "{:>11} |{}\n",
            label.unwrap_or_default(),
            String::from_iter(line).trim_end()
        );
    }
    text += &format!(
        "{:11} +{}\n{:13}{first:<half$}{last:>half$}\n",
        "",
        "-".repeat(WIDTH),
        "",
        half = WIDTH / 2
    );
    for ((row, _), mark) in plot.drawn.iter().zip(MARKS) {
        let others = if row.runs().len() > 1 {
            format!(" and {} more", row.runs().len() - 1)
        } else {
            String::new()
        };
        text += &format!(
            "{mark} {}{others}\n",
            printable(&row.first().dir().to_string_lossy())
        );
    }
    text + &plot
        .remark()
        .map(|remark| remark + "\n")
        .unwrap_or_default()
}
