fn main() {
    let _ = hyperconf::embedded!("no_such_folder");
}
