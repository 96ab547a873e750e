//! A table's labels, and the classes that they make.

use indexmap::IndexSet;

/// The labels of the rows so far.
#[derive(Default)]
pub(super) struct Spellings {
    distinct: IndexSet<Box<str>>,
    rows: Vec<u32>,
}

#[derive(Clone, Default)]
pub(super) enum Labels {
    #[default]
    None,
    Numbers(Vec<f32>),
    Classes {
        names: Vec<String>,
        /// The value of each class, if all are numbers.
        values: Option<Vec<f32>>,
        rows: Vec<u32>,
    },
}

impl Spellings {
    /// Adds a row's label, and says whether it is the first of its spelling.
    pub fn push(&mut self, label: &str) -> bool {
        // Among a few classes, looking is faster than hashing.
        let known = match self.distinct.len() {
            ..=8 => self
                .distinct
                .iter()
                .position(|it| it.bytes().eq(label.bytes())),
            _ => self.distinct.get_index_of(label),
        };
        self.rows
            .push(known.unwrap_or_else(|| self.distinct.insert_full(label.into()).0) as u32);
        known.is_none()
    }

    /// Sorts the classes: by value if `number` reads them all, so `1` and `1.0` are one, and otherwise as text.
    pub fn into_labels(mut self, number: impl Fn(&str) -> Option<f64>) -> Labels {
        let numbers: Option<Vec<_>> = self
            .distinct
            .iter()
            .map(|label| Some(number(label)? + 0.0))
            .collect();
        let compare = |&a: &usize, &b: &usize| match &numbers {
            Some(numbers) => numbers[a].total_cmp(&numbers[b]),
            None => self.distinct[a].cmp(&self.distinct[b]),
        };
        let mut sorted: Vec<_> = (0..self.distinct.len()).collect();
        sorted.sort_by(compare);
        let (mut class_of, mut firsts) = (vec![0; sorted.len()], Vec::new());
        for (class, same) in (0..).zip(sorted.chunk_by(|a, b| compare(a, b).is_eq())) {
            same.iter().for_each(|&spelling| class_of[spelling] = class);
            firsts.push(same[0]);
        }
        self.rows
            .iter_mut()
            .for_each(|label| *label = class_of[*label as usize]);
        self.rows.shrink_to_fit();
        Labels::Classes {
            names: firsts
                .iter()
                .map(|&first| self.distinct[first].to_string())
                .collect(),
            values: numbers
                .map(|numbers| firsts.iter().map(|&first| numbers[first] as f32).collect()),
            rows: self.rows,
        }
    }
}

impl Labels {
    /// A row's class and its label's value.
    pub fn of(&self, row: usize) -> (Option<usize>, Option<f32>) {
        match self {
            Self::None => (None, None),
            Self::Numbers(numbers) => (None, Some(numbers[row])),
            Self::Classes { values, rows, .. } => {
                let class = rows[row] as usize;
                (Some(class), values.as_ref().map(|values| values[class]))
            }
        }
    }
}
