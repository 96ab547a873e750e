//! Old files and old runs, after the struct has changed. These are the types that the tests share.

mod old_keys;
mod saved;
mod versions;

use std::collections::BTreeMap;

use hyperconf::ProblemKind::*;
use hyperconf::run::Layout;
use hyperconf::sweep::Sweep;
use hyperconf::{Config, Format, Loaded, Outcome, Result, Secret, Value, template};
use proptest::prelude::*;
use proptest::test_runner::{Config as Settings, RngSeed, TestRunner};

use crate::support::{Folder, One, assert_says, layered, refused, summary, yaml};

pub mod before {
    use super::*;

    #[derive(Config, Clone, Debug, PartialEq)]
    pub struct Train {
        #[config(range = 0.0..=1.0)]
        pub learning_rate: f64,
        pub use_amp: bool,
        pub sched: Sched,
        pub opt: Optim,
        pub blocks: Vec<Block>,
        pub heads: BTreeMap<String, Block>,
        pub neck: Option<Block>,
        pub loss: Loss,
        pub tag: String,
    }

    #[derive(Config, Clone, Debug, PartialEq)]
    pub struct Sched {
        pub warm: u32,
    }

    #[derive(Config, Clone, Debug, PartialEq)]
    pub struct Optim {
        pub wd: f64,
        pub clip: u8,
    }

    #[derive(Config, Clone, Debug, PartialEq)]
    pub struct Block {
        pub size: u16,
    }

    #[derive(Config, Clone, Debug, PartialEq)]
    pub enum Loss {
        Squared,
        Focal { g: u8 },
    }
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(moved("learning_rate" => optim.lr), moved("opt" => optim), moved("optim.clip" => clip))]
#[config(moved("sched.warm" => warmup), removed("use_amp", "it is always on"))]
pub struct Train {
    optim: Optim,
    #[config(default)]
    clip: u8,
    #[config(default)]
    warmup: u32,
    #[config(default)]
    blocks: Vec<Block>,
    #[config(default)]
    heads: BTreeMap<String, Block>,
    neck: Option<Block>,
    loss: Loss,
    #[config(flatten)]
    common: Common,
    #[config(default = 0.1, added = 0.0)]
    dropout: f64,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(moved("wd" => decay))]
struct Optim {
    #[config(default = 0.5, range = 0.0..=1.0)]
    lr: f64,
    #[config(default)]
    decay: f64,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(moved("size" => width))]
struct Block {
    width: u16,
    #[config(default = true, added = false)]
    norm: bool,
}

#[derive(Config, Clone, Debug, PartialEq)]
enum Loss {
    #[config(default, alias = "squared")]
    Mse {
        #[config(default = 2, added = 1)]
        scale: u8,
    },
    #[config(moved("g" => gamma))]
    Focal { gamma: u8 },
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(moved("tag" => name))]
struct Common {
    #[config(default)]
    name: String,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(version = 3, migrate = upgrade, moved("secs" => seconds))]
struct Timed {
    #[config(default = 1)]
    seconds: u32,
    #[config(extra)]
    others: BTreeMap<String, u32>,
}

fn upgrade(from: u32, config: &mut Value) -> Result<()> {
    let (old, new) = [("hours", "minutes"), ("minutes", "secs")][from as usize - 1];
    if let Ok(count) = config.remove(old) {
        config.insert(new, count.extract::<u32>()? * 60)?;
    }
    Ok(())
}

fn saved<T: Config>(text: &str) -> Result<Loaded<T>> {
    let folder = Folder::with(&[("old.yaml", text)]);
    T::loader().saved(folder.path("old.yaml")).load()
}

fn old_run() -> before::Train {
    let text = "{learning_rate: 0.25, use_amp: true, sched: {warm: 5}, opt: {wd: 0.125, clip: 3},
        blocks: [{size: 8}], heads: {}, loss: squared, tag: a}";
    yaml(text).unwrap()
}

fn mapped_by_hand(old: &before::Train) -> Train {
    let block = |old: &before::Block| Block {
        width: old.size,
        norm: false,
    };
    Train {
        optim: Optim {
            lr: old.learning_rate,
            decay: old.opt.wd,
        },
        clip: old.opt.clip,
        warmup: old.sched.warm,
        blocks: old.blocks.iter().map(block).collect(),
        heads: old
            .heads
            .iter()
            .map(|(key, it)| (key.clone(), block(it)))
            .collect(),
        neck: old.neck.as_ref().map(block),
        loss: match old.loss {
            before::Loss::Squared => Loss::Mse { scale: 1 },
            before::Loss::Focal { g } => Loss::Focal { gamma: g },
        },
        common: Common {
            name: old.tag.clone(),
        },
        dropout: 0.0,
    }
}
