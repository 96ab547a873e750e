use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default)]
    host: std::net::IpAddr,
}

fn main() {}
