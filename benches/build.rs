//! Writes the 24 structs of `job/base.json` once for each library, so that all get the same work.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Map, Value};

#[derive(Clone, Copy, PartialEq)]
enum Library {
    /// No derive but `Clone` and `Debug`: what the others' build times are measured from.
    Plain,
    Hyperconf,
    Serde,
    Confique,
    Schematic,
}

enum Field {
    Section,
    Optional,
    Collection,
    /// With a default, which differs from the file's value so that a file left unread shows.
    Scalar(String),
}

fn type_of(parent: &str, key: &str, value: &Value) -> (String, Field) {
    let scalar = |name: &str, default: &str| (name.to_owned(), Field::Scalar(default.to_owned()));
    match value {
        Value::Null if ["resume_from", "pretrained"].contains(&key) => {
            ("Option<String>".into(), Field::Optional)
        }
        Value::Null => ("Option<u32>".into(), Field::Optional),
        Value::Bool(flag) => scalar("bool", &(!flag).to_string()),
        Value::Number(number) if number.is_f64() => scalar("f64", "0.5"),
        Value::Number(_) => scalar("u32", "7"),
        Value::String(_) => scalar("String", "\"unset\""),
        Value::Array(items) => (
            format!("Vec<{}>", type_of(parent, key, &items[0]).0),
            Field::Collection,
        ),
        Value::Object(_) if key == "mixture" => (
            "std::collections::BTreeMap<String, f64>".into(),
            Field::Collection,
        ),
        Value::Object(_) => {
            let words = key
                .split('_')
                .map(|word| word[..1].to_uppercase() + &word[1..]);
            (
                format!("{parent}{}", String::from_iter(words)),
                Field::Section,
            )
        }
    }
}

fn attribute(library: Library, field: &Field) -> String {
    match (library, field) {
        (Library::Hyperconf | Library::Confique, Field::Scalar(default)) => {
            format!("#[config(default = {default})]")
        }
        (Library::Confique, Field::Section) => "#[config(nested)]".into(),
        (Library::Schematic, Field::Scalar(default)) => format!("#[setting(default = {default})]"),
        (Library::Schematic, Field::Section) => "#[setting(nested)]".into(),
        _ => String::new(),
    }
}

fn write_struct(code: &mut String, library: Library, name: &str, section: &Map<String, Value>) {
    let derives = match library {
        Library::Plain => "",
        Library::Hyperconf => "hyperconf::Config",
        Library::Serde => "serde::Serialize, serde::Deserialize",
        Library::Confique => "confique::Config",
        Library::Schematic => "schematic::Config",
    };
    let (mut fields, mut defaults) = (String::new(), String::new());
    for (key, value) in section {
        let (ty, field) = type_of(name, key, value);
        writeln!(
            fields,
            "    {} pub {key}: {ty},",
            attribute(library, &field)
        )
        .unwrap();
        let default = match &field {
            Field::Scalar(text) if ty == "String" => format!("{text}.into()"),
            Field::Scalar(literal) => literal.clone(),
            _ => "Default::default()".into(),
        };
        write!(defaults, "{key}: {default}, ").unwrap();
        if let (Field::Section, Value::Object(inner)) = (field, value) {
            write_struct(code, library, &ty, inner);
        }
    }
    let options = if library == Library::Serde {
        "#[serde(default)]"
    } else {
        ""
    };
    writeln!(
        code,
        "#[derive(Clone, Debug, {derives})]{options}\npub struct {name} {{\n{fields}}}"
    )
    .unwrap();
    if matches!(library, Library::Plain | Library::Serde) {
        writeln!(
            code,
            "impl Default for {name} {{ fn default() -> Self {{ Self {{ {defaults}}} }} }}"
        )
        .unwrap();
    }
}

fn main() {
    println!("cargo::rerun-if-changed=job/base.json");
    let base = serde_json::from_str(include_str!("job/base.json")).unwrap();
    let out = std::env::var_os("OUT_DIR").unwrap();
    for (library, file) in [
        (Library::Plain, "plain.rs"),
        (Library::Hyperconf, "hyperconf.rs"),
        (Library::Serde, "serde.rs"),
        (Library::Confique, "confique.rs"),
        (Library::Schematic, "schematic.rs"),
    ] {
        let mut code = String::new();
        write_struct(&mut code, library, "Job", &base);
        std::fs::write(Path::new(&out).join(file), code).unwrap();
    }
}
