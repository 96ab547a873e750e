use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(flatten)]
    teacher: Model,
    #[config(flatten)]
    student: Model,
}

#[derive(Config)]
struct Model {
    #[config(default = 512)]
    hidden: u32,
    #[config(default = 8)]
    heads: u32,
}

fn main() {}
