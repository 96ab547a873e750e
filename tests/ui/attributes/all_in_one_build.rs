use hyperconf::{Config, from_args, replace};

#[derive(Config, Clone)]
#[config(restrict(stepz > 0), finalise = tidy)]
struct Train {
    #[config(defualt = 0.1, range = 1.0..0.0)]
    lr: f64,
    #[config(rename = "lr", env)]
    steps: u32,
}

#[derive(Config)]
struct Job {
    #[config(default(lr: 0.5))]
    train: Train,
}

fn main() {
    // None of these adds an error of its own.
    let train = Train::default();
    let _ = Job::default().train.lr + Train::from_file("train.yaml").unwrap().lr;
    let _ = from_args!(Train, 0.1, steps = 5);
    let _ = replace!(train, lr = 0.2);
    let _ = serde_json::to_string(&train);
}
