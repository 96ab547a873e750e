//! Serde types that use each of its attributes.

use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;
use std::time::Duration;

use hyperconf::Config;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub struct Search {
    /// Seeds every draw.
    #[serde(default = "one")]
    pub seed: Option<u32>,
    #[serde(alias = "tol", alias = "tolerance")]
    pub tolerance: Tolerance,
    #[serde(default = "wide")]
    pub window: Window,
    #[serde(default, rename(serialize = "tag", deserialize = "tag"))]
    pub run_name: String,
    #[serde(default = "masses")]
    pub fixed_mods: HashMap<char, f32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    #[serde(default)]
    pub timeouts: Vec<Duration>,
    pub other: Option<Others>,
    #[serde(skip, default = "one")]
    pub cache: Option<u32>,
    #[serde(default, with = "hex")]
    pub mask: u32,
}

fn one() -> Option<u32> {
    Some(1)
}

fn wide() -> Window {
    Window {
        low: -9,
        high: 9,
        visits: 4,
    }
}

fn masses() -> HashMap<char, f32> {
    [('C', 57.02)].into()
}

pub mod hex {
    use super::*;

    pub fn serialize<S: Serializer>(mask: &u32, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&format!("{mask:x}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
        u32::from_str_radix(<&str>::deserialize(from)?, 16).map_err(serde::de::Error::custom)
    }
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all_fields = "camelCase")]
pub enum Tolerance {
    Ppm(f32, f32),
    #[serde(alias = "dalton")]
    Da(f32),
    Exact,
    Scaled {
        #[serde(default)]
        per_charge: u8,
        base: Window,
    },
    #[serde(skip)]
    Unset,
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(default)]
pub struct Window {
    pub low: i32,
    #[config(range = ..=100)]
    pub high: i32,
    #[serde(skip)]
    pub visits: u8,
}

impl Default for Window {
    fn default() -> Self {
        Self {
            low: -1,
            high: 1,
            visits: 2,
        }
    }
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Step {
    RMSNorm {
        eps: f64,
    },
    Crop(Window),
    Scale(BTreeMap<String, u8>),
    Theirs(Theirs),
    Then(Schedule),
    #[serde(other)]
    Unknown,
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(tag = "t", content = "c", rename_all = "SCREAMING-KEBAB-CASE")]
pub enum Schedule {
    NoDecay,
    Linear(u32),
    Cosine { floor: f32 },
}

/// Someone else's type, with no line of ours.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Theirs {
    pub depth: u8,
    #[serde(default)]
    pub clip: Option<Clip>,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub enum Clip {
    Norm(f32),
    Off,
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(untagged)]
pub enum Size {
    Nothing,
    Fraction(f64),
    Pair(u32, u32),
    Name(String),
    Box { side: u32 },
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(try_from = "String", into = "String")]
pub struct Shape(pub Vec<u32>);

impl TryFrom<String> for Shape {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.split('x')
            .map(str::parse)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl From<Shape> for String {
    fn from(shape: Shape) -> Self {
        Vec::from_iter(shape.0.iter().map(u32::to_string)).join("x")
    }
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(transparent)]
pub struct Id<Kind> {
    pub number: u64,
    #[serde(skip)]
    pub kind: PhantomData<Kind>,
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Tree<T> {
    pub leaf: T,
    #[serde(default = "Vec::new")]
    pub branches: Vec<Tree<T>>,
    #[serde(default)]
    pub marker: PhantomData<T>,
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Unit;

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub enum Mixed {
    Auto,
    Empty {},
    #[serde(untagged)]
    Count(u32),
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Others {
    pub size: Option<Size>,
    pub shape: Option<Shape>,
    pub id: Option<Id<std::fs::FileType>>,
    pub tree: Option<Tree<Tolerance>>,
    pub theirs: Option<Theirs>,
    pub schedule: Option<Schedule>,
    pub units: Vec<Unit>,
    pub mixed: Vec<Mixed>,
    pub note: Option<String>,
    pub free: serde_json::Value,
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Layer {
    #[serde(default)]
    pub width: u32,
    #[serde(flatten)]
    pub window: Window,
    #[serde(flatten)]
    pub step: Step,
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Open {
    #[serde(flatten)]
    pub window: Window,
    #[serde(flatten)]
    pub rest: BTreeMap<String, serde_json::Value>,
}

#[derive(Config)]
#[config(serde)]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Crowded {
    #[serde(flatten)]
    pub theirs: Option<Theirs>,
    #[serde(flatten)]
    pub tolerance: Tolerance,
    #[config(range = 1..)]
    pub width: Option<u32>,
}

/// It and its fields can only be read.
#[derive(Config)]
#[config(serde)]
#[derive(Deserialize, Clone, Debug, PartialEq)]
pub struct Model {
    #[serde(default = "third", deserialize_with = "percent")]
    pub dropout: f64,
    #[serde(default)]
    pub activation: Activation,
    pub heads: Option<Heads>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub stops: Vec<String>,
    #[serde(default, skip_serializing)]
    pub verbose: bool,
    pub level: Option<Level>,
}

fn third() -> f64 {
    0.3
}

fn percent<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    Ok(f64::deserialize(from)? / 100.0)
}

fn one_or_many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(String::deserialize(from)?
        .split('|')
        .map(str::to_owned)
        .collect())
}

#[derive(Deserialize, Clone, Debug, PartialEq, Default)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    #[default]
    NewGelu,
    Elu(f64),
}

#[derive(Deserialize, Clone, Debug, PartialEq)]
pub struct Heads {
    pub sizes: HashMap<String, u8>,
    pub version: Option<String>,
}

#[derive(Config)]
#[config(serde)]
#[derive(Clone, Debug, PartialEq)]
pub enum Level {
    Low,
    High,
}

impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(if u8::deserialize(from)? > 4 {
            Self::High
        } else {
            Self::Low
        })
    }
}
