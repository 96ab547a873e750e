//! What a plot shows, in characters or in a file.

use hyperconf::run::report::{self, Mean, Row};
use hyperconf::{Error, Result, Value};

use crate::output;

pub struct Curves<'a> {
    pub metric: &'a str,
    pub is_logarithmic: bool,
    /// None is empty.
    pub drawn: Vec<(&'a Row<'a>, Vec<(f64, Mean)>)>,
    /// Whether more rows have a curve than can be told apart.
    pub has_more: bool,
}

impl<'a> Curves<'a> {
    pub fn of(
        rows: &'a [Row<'a>],
        metric: &'a str,
        most: usize,
        is_logarithmic: bool,
    ) -> Result<Self> {
        let (mut drawn, mut hidden) = (Vec::new(), 0);
        for row in rows {
            let mut curve = report::curve(row, metric)?;
            hidden += curve
                .extract_if(.., |(_, mean)| is_logarithmic && mean.value <= 0.0)
                .count();
            drawn.extend((!curve.is_empty()).then_some((row, curve)));
            if drawn.len() > most {
                break;
            }
        }
        if rows.is_empty() {
            return Err(Error::custom("there is no run to plot"));
        } else if drawn.is_empty() {
            let kind = if hidden > 0 { "positive" } else { "finite" };
            return Err(Error::custom(format!(
                "no run has a {kind} value of `{metric}`"
            )));
        } else if hidden > 0 {
            output::report(
                &format_args!(
                    "warning: a logarithmic scale cannot show the {hidden} values that are not above 0"
                ),
                "\n",
            );
        }
        let has_more = drawn.len() > most;
        drawn.truncate(most);
        Ok(Self {
            metric,
            is_logarithmic,
            drawn,
            has_more,
        })
    }

    pub fn remark(&self) -> Option<String> {
        self.has_more.then(|| {
            format!(
                "Only the first {} are drawn. Choose them with --sort or --where.",
                self.drawn.len()
            )
        })
    }

    /// For each curve, the settings in which it differs from the others. Where those are not enough, its folder too.
    pub fn labels(&self) -> Vec<String> {
        let all = Vec::from_iter(self.drawn.iter().map(|(row, _)| facts(row)));
        let differing = |own: &Vec<String>| {
            Vec::from_iter(
                own.iter()
                    .filter(|fact| all.iter().any(|other| !other.contains(fact)))
                    .cloned(),
            )
            .join(", ")
        };
        let labels = Vec::from_iter(all.iter().map(differing));
        let distinct = |(label, (row, _)): (&String, &(&Row<'_>, _))| {
            let name = match row.runs().len() {
                1 => row.first().dir().display().to_string(),
                count => format!("{} and {} more", row.first().dir().display(), count - 1),
            };
            report::printable(
                &match labels.iter().filter(|other| *other == label).count() {
                    _ if label.is_empty() => name,
                    1 => label.clone(),
                    _ => format!("{label} ({name})"),
                },
            )
        };
        labels.iter().zip(&self.drawn).map(distinct).collect()
    }
}

fn facts(row: &Row<'_>) -> Vec<String> {
    let text = |key: &String, value: &Value| match (row.changed.get(key), value.as_str()) {
        (Some(values), _) => report::changes_text(values),
        (None, text) => text.map_or_else(|| value.to_string(), str::to_owned),
    };
    let notes = row
        .notes
        .iter()
        .map(|(kind, note)| format!("{kind}={note}"));
    row.params
        .iter()
        .map(|(key, value)| format!("{key}={}", text(key, value)))
        .chain(notes)
        .collect()
}
