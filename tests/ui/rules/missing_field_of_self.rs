use hyperconf::Config;

#[derive(Config)]
#[config(restrict(self.stepz > 0))]
struct Train {
    steps: u32,
}

fn main() {}
