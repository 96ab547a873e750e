//! A program whose config files are checked by `cargo build`, and are inside the binary.
//!
//! ```sh
//! cargo run -p checked -- data=reviews
//! cargo run -p checked -- data=reviews -c app://large.yaml optimizer=gentle
//! cargo run -p checked -- data=reviews model=@path/to/config.json model.num_hidden_layers=2
//! ```

mod config;

use hyperconf::{Cli, Config};

use crate::config::Train;

fn cli() -> Cli<Train> {
    let loader = Train::loader().scheme("app", hyperconf::embedded!("configs"));
    Train::cli().loader(loader).file("app://train.yaml")
}

fn main() {
    let train = cli().parse();
    println!("{train:#?}");
}

#[test]
fn the_files_in_the_binary_have_groups_bases_and_sections() {
    let arguments = ["data=reviews", "-c", "app://large.yaml", "optimizer=gentle"];
    let hyperconf::Outcome::Run(train) = cli().try_parse(arguments).unwrap() else {
        panic!("nothing asked for help");
    };
    assert_eq!((train.steps, train.optimizer.lr), (5000, 1e-5));
    assert_eq!(
        (train.model.hidden_size, train.model.num_hidden_layers),
        (256, 8)
    );
}
