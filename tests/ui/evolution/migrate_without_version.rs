use hyperconf::Config;

fn upgrade(_: u32, _: &mut hyperconf::Value) -> hyperconf::Result<()> {
    Ok(())
}

#[derive(Config)]
#[config(migrate = upgrade)]
struct Train {
    lr: f64,
}

fn main() {}
