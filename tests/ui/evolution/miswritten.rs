use hyperconf::Config;

#[derive(Config)]
#[config(moved(old => lr), removed("amp"), version = 0)]
#[config(moved("rate" => lr), removed("rate", "it is fixed"))]
struct Train {
    lr: f64,
}

#[derive(Config)]
#[config(version = 2)]
struct Pair(u32, u32);

fn main() {}
