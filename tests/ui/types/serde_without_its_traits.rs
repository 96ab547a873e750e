use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(serde)]
    device: Device,
}

struct Device;

fn main() {}
