use hyperconf::Config;

#[derive(Config)]
#[config(restrict(!(fp16 && bf16) || force))]
struct Train {
    #[config(default = true)]
    fp16: bool,
    #[config(default = true)]
    bf16: bool,
    #[config(default = false)]
    force: bool,
}

fn main() {}
