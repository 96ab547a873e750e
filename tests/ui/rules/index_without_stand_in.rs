use hyperconf::Config;

#[derive(Config)]
#[config(restrict(picks.iter().map(|&i| &layers[i]).all(|it| it != "head")))]
struct Model {
    layers: Vec<String>,
    picks: Vec<usize>,
}

fn main() {}
