#[path = "src/config.rs"]
mod config;

fn main() {
    hyperconf::build::check::<config::Train>("configs");
}
