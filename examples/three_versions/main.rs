//! One struct that has lived through three versions, and a run's config from each.
//!
//! ```text
//! cargo run --example three_versions -- --saved examples/three_versions/run_v1.yaml
//! cargo run --example three_versions -- --saved examples/three_versions/run_v1.yaml --print-config
//! ```

use std::time::Duration;

use hyperconf::{Config, Value};

/// Trains a small network.
#[derive(Config, Debug, PartialEq)]
#[config(version = 3, migrate = upgrade)]
#[config(moved("learning_rate" => optim.lr))]
#[config(removed("use_amp", "mixed precision is always on"))]
struct Train {
    optim: Optim,
    /// The width of each hidden layer.
    #[config(default = [256, 256])]
    layers: Vec<u32>,
    #[config(default = 0.1, added = 0.0, range = 0.0..1.0)]
    dropout: f64,
    #[config(default = "12h")]
    time_limit: Duration,
}

/// A nested struct has a history of its own.
#[derive(Config, Debug, PartialEq)]
#[config(moved("wd" => weight_decay))]
struct Optim {
    #[config(default = 3e-4)]
    lr: f64,
    #[config(default = 0.01, added = 0.0)]
    weight_decay: f64,
}

/// One step, from the version `from` to the next.
fn upgrade(from: u32, config: &mut Value) -> hyperconf::Result<()> {
    // A file that a person wrote may have only some of the keys.
    match from {
        // Version 1 had one hidden layer.
        1 => {
            if let Ok(width) = config.remove("hidden") {
                config.insert("layers", vec![width])?;
            }
        }
        // Version 2 counted its time in hours.
        _ => {
            if let Ok(hours) = config.remove("hours") {
                config.insert("time_limit", format!("{}h", hours.extract::<u32>()?))?;
            }
        }
    }
    Ok(())
}

fn main() {
    println!("{:#?}", Train::from_cli());
}

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};

    use super::*;

    /// The compiler names this file from the workspace's root, which is at or above the package's.
    fn beside_this_file(name: &str) -> PathBuf {
        let mut roots = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
        let this = roots.find_map(|root| Some(root.join(file!())).filter(|it| it.exists()));
        this.unwrap().with_file_name(name)
    }

    fn saved(name: &str) -> Train {
        let loader = Train::loader().saved(beside_this_file(name));
        loader.load().unwrap().into_inner()
    }

    fn ran_with(weight_decay: f64, layers: &[u32], dropout: f64) -> Train {
        Train {
            optim: Optim {
                lr: 0.001,
                weight_decay,
            },
            layers: layers.to_vec(),
            dropout,
            time_limit: Duration::from_secs(8 * 3600),
        }
    }

    #[test]
    fn each_run_loads_as_it_ran() {
        assert_eq!(saved("run_v1.yaml"), ran_with(0.0, &[128], 0.0));
        assert_eq!(saved("run_v2.yaml"), ran_with(0.05, &[128, 64], 0.0));
        assert_eq!(saved("run_v3.yaml"), ran_with(0.05, &[128, 64], 0.2));
    }

    /// When this fails, its message has the attribute to add. `--schema` wrote the file.
    #[test]
    fn no_change_orphans_a_run() -> hyperconf::Result<()> {
        Train::loader().check_compatible(beside_this_file("schema.json"))
    }
}
