use hyperconf::Config;

#[derive(Config)]
#[config(untagged, tag = "kind")]
enum Size {
    Square(u32),
}

fn main() {}
