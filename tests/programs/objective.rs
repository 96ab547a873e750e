//! A function to search, whose least value is at `x = 1` and `y = 2`. It fails above `x = 4`, and is NaN below `x = -4`.

use std::path::Path;

use hyperconf::{Config, Error, Result, Secret};

#[derive(Config)]
#[config(restrict(x + y < 9.0))]
struct Trial {
    #[config(default)]
    x: f64,
    #[config(default, env = "Y")]
    y: f64,
    #[config(default = 1)]
    layers: u32,
    kind: Kind,
    #[config(default = 1)]
    steps: u64,
    token: Option<Secret<String>>,
}

#[derive(Config)]
enum Kind {
    #[config(default)]
    Plain,
    Tilted {
        #[config(default = 1.0)]
        tilt: f64,
    },
}

fn main() -> Result<()> {
    let (trial, run) = Trial::cli().start("runs");
    println!(
        "token={:?}",
        trial.token.as_ref().map(|it| it.expose().len())
    );
    // A test can hold a point here, by a file named after it.
    let hold = Path::new("hold").with_extension(run.dir().file_name().unwrap_or_default());
    while hold.exists() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    if trial.x > 4.0 {
        return Err(Error::custom("out of memory"));
    }
    let tilt = if let Kind::Tilted { tilt } = trial.kind {
        tilt
    } else {
        0.0
    };
    let least = (trial.x - 1.0).powi(2) + (trial.y - 2.0).powi(2) + tilt;
    for step in 1..=trial.steps {
        let loss = if trial.x < -4.0 {
            f64::NAN
        } else {
            least + (trial.steps - step) as f64
        };
        run.log(step, [("loss", loss), ("gain", -loss)])?;
        if run.should_stop() {
            return Ok(());
        }
    }
    run.finish()
}
