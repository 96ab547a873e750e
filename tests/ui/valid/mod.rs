//! The valid programs nearest to the mistakes in the folders beside this one, by topic.
//! They are part of the integration tests, so they compile and run on every compiler.

use std::collections::BTreeMap;

use hyperconf::{Config, Value, from_args, replace};

#[derive(Config, Clone)]
struct Model {
    #[config(default = 512)]
    hidden: u32,
    #[config(default = 8)]
    heads: u32,
}

#[derive(Config, Clone)]
#[config(restrict(workers <= batch))]
struct Batching {
    #[config(default = 32, range = 1..=1024)]
    batch: u32,
    #[config(default = 4)]
    workers: u32,
}

#[test]
fn rules() {
    #[derive(Config)]
    #[config(restrict(warmup <= self.steps), restrict(model.hidden % model.heads == 0))]
    #[config(restrict(0.0 < lr && lr <= steps as f64), restrict(steps as f64 * lr < 100.0))]
    #[config(restrict(name != "3", "a number is no name"), restrict(steps - warmup > 0))]
    #[config(restrict(clip.is_none_or(|clip| clip > 0.0)), validate = has_steps)]
    struct Train {
        name: String,
        lr: f64,
        warmup: u32,
        steps: u32,
        clip: Option<f64>,
        model: Model,
    }
    fn has_steps(train: &Train) -> Result<(), &'static str> {
        (train.steps > 0).then_some(()).ok_or("no steps")
    }
    from_args!(Train, "run", 0.1, 5, 10).unwrap();
}

#[test]
fn defaults_at_the_very_edge_of_their_rules() {
    #[derive(Config)]
    #[config(restrict(warmup <= steps), restrict(!(fp16 && bf16) || force), restrict(train != valid))]
    #[config(restrict(warmup == 0 || steps / warmup > 1), restrict(model.hidden % model.heads == 0))]
    // True in `f32`, and false in `f64`.
    #[config(restrict(a + b == 0.3))]
    struct Train {
        #[config(default = 1.0, range = 0.0..=1.0)]
        lr: f64,
        #[config(default = Some(0), range = 0..)]
        seed: Option<i64>,
        #[config(default = 0)]
        warmup: u32,
        #[config(default = 0)]
        steps: u32,
        #[config(default = true)]
        fp16: bool,
        #[config(default = true)]
        bf16: bool,
        #[config(default = true)]
        force: bool,
        #[config(default = "data")]
        train: String,
        #[config(default = "data/")]
        valid: String,
        #[config(default = 0.1)]
        a: f32,
        #[config(default = 0.2)]
        b: f32,
        #[config(default(hidden: 49, heads: 7))]
        model: Model,
        #[config(default(batch: 2, workers: 2))]
        eval: Batching,
    }
    Train::default().validate().unwrap();
}

#[test]
fn what_the_compiler_cannot_know_is_left_to_run_time() {
    const STEPS: u32 = 5;
    #[derive(Config)]
    #[config(restrict(path.is_some()), restrict(other != None))]
    struct MustBeSet {
        path: Option<String>,
        other: Option<u8>,
    }
    #[derive(Config)]
    #[config(restrict(warmup <= steps))]
    struct Constant {
        #[config(default = 100)]
        warmup: u32,
        #[config(default = STEPS)]
        steps: u32,
    }
    #[derive(Config)]
    #[config(restrict(size <= N), restrict(low < high))]
    struct Generic<T: PartialOrd, const N: usize> {
        #[config(default = 8)]
        size: usize,
        #[config(default)]
        low: T,
        #[config(default)]
        high: T,
    }
    assert!(MustBeSet::default().validate().is_err());
    assert!(Constant::default().validate().is_err());
    assert_eq!(
        Generic::<u8, 4>::default()
            .validate()
            .unwrap_err()
            .problems()
            .len(),
        2
    );
}

#[test]
fn defaults_that_finalize_mends_are_no_mistake() {
    #[derive(Config)]
    #[config(restrict(warmup <= steps), finalize = |it| (it.warmup, it.eval.workers) = (0, 0))]
    struct Train {
        #[config(default = 500, range = ..100)]
        warmup: u32,
        #[config(default = 100)]
        steps: u32,
        #[config(default(batch: 1))]
        eval: Batching,
    }
    Train::default().validate().unwrap();
    from_args!(Train, warmup = 5000).unwrap();
}

#[test]
fn defaults_and_ranges() {
    #[derive(Config)]
    struct Train {
        #[config(default = 255)]
        depth: u8,
        #[config(default = -1, range = -1..=-1)]
        steps: i32,
        #[config(default = Some(1.0), range = 1.0..)]
        clip: Option<f64>,
        #[config(default = [5], range = 5..6)]
        dims: Vec<u32>,
        #[config(default(path: "data"))]
        data: Data,
    }
    #[derive(Config)]
    struct Data {
        path: String,
    }
    assert_eq!(Train::loader().load().unwrap().data.path, "data");
}

#[test]
fn keys_and_computed_fields() {
    #[derive(Config)]
    struct Train {
        #[config(rename = "rate", alias = "n", default)]
        lr: f64,
        #[config(rename = "lr", default)]
        rate: f64,
        #[config(rename = "n_heads", default = 2)]
        heads: u32,
        #[config(flatten)]
        model: Model,
        #[config(extra)]
        rest: BTreeMap<String, Value>,
        #[config(computed = heads * 8)]
        total: u32,
        #[config(computed = f64::from(total) * 0.5)]
        half: f64,
    }
    #[derive(Config)]
    #[config(tag = "kind")]
    enum Norm {
        #[config(default)]
        Batch {
            r#type: Option<String>,
        },
        Attention(Model),
    }
    assert_eq!(Train::default().half, 8.0);
    assert!(matches!(Norm::default(), Norm::Batch { r#type: None }));
}

#[test]
fn types() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Device(u8);
    #[derive(Config)]
    struct Train {
        #[config(default)]
        layers: Vec<Model>,
        #[config(serde)]
        device: Device,
    }
    assert_eq!(from_args!(Train, device = Device(1)).unwrap().device.0, 1);
}

#[test]
fn from_args_and_replace() {
    #[derive(Config, Clone)]
    #[config(restrict(warmup <= steps))]
    struct Train {
        name: String,
        #[config(computed = steps * 2)]
        total: u32,
        #[config(default = 100)]
        warmup: u32,
        #[config(default = 1000)]
        steps: u32,
        eval: Batching,
    }
    let train = from_args!(Train, "run", 50, 50, eval.batch = 1, eval.workers = 1,).unwrap();
    assert_eq!((train.total, train.eval.batch), (100, 1));
    let warmup = 10;
    from_args!(Train, name = "run", warmup = warmup, steps = 50).unwrap();
    assert_eq!(
        replace!(&train.lock(), name = "other", steps = 60)
            .unwrap()
            .total,
        120
    );
}
