//! Types as source code, laid out as rustfmt would.

use super::literal::{INDENT, Literal, WIDTH};
use super::shape::{Definition, Field, Shape, Types, Variant};

/// rustfmt puts an attribute's items on lines of their own if together they are wider.
const ATTRIBUTE_WIDTH: usize = 70;
/// The same, for the fields of a variant.
const VARIANT_WIDTH: usize = 35;

type Case = (&'static str, fn(&str) -> String);
const CASES: [Case; 2] = [
    ("SCREAMING_SNAKE_CASE", str::to_ascii_uppercase),
    ("kebab-case", |name| name.replace('_', "-")),
];

fn setting(name: &str, text: &str) -> Literal {
    Literal::Word(format!("{name} = {text:?}"))
}

fn attribute(items: impl IntoIterator<Item = Literal>, depth: usize) -> String {
    let (items, indent) = (Vec::from_iter(items), INDENT.repeat(depth));
    let inside = Vec::from_iter(items.iter().map(Literal::one_line)).join(", ");
    let line = format!("{indent}#[config({inside})]\n");
    match items.len() {
        0 => String::new(),
        count if line.len() <= WIDTH && (count == 1 || inside.len() <= ATTRIBUTE_WIDTH) => line,
        _ => {
            let row = |it: &Literal| format!("{indent}{INDENT}{}", it.lines(depth + 1));
            let rows = Vec::from_iter(items.iter().map(row));
            format!("{indent}#[config(\n{}\n{indent})]\n", rows.join(",\n"))
        }
    }
}

impl Field {
    fn bare_name(&self) -> &str {
        self.name.trim_start_matches("r#")
    }
}

impl Variant {
    /// The `rename_all` that gives all of its keys, if they need one.
    fn case(&self) -> Option<Case> {
        let gives_keys = |spell: fn(&str) -> String| {
            self.fields.iter().all(|it| spell(it.bare_name()) == it.key)
        };
        CASES
            .into_iter()
            .find(|(_, spell)| gives_keys(*spell) && !gives_keys(str::to_owned))
    }

    fn rename_all(&self) -> Option<Literal> {
        self.case().map(|(name, _)| setting("rename_all", name))
    }
}

impl Types {
    pub fn source(&self) -> String {
        let variants = self.definitions.iter().flat_map(|it| &it.variants);
        let fields = variants.flat_map(|it| &it.fields);
        let used = String::from_iter(fields.map(|field| self.spelled(&field.shape) + " "));
        let mut imports = vec!["Config", "Deferred", "IndexMap", "Value"];
        imports.retain(|&it| it == "Config" || used.split(['<', '>', ' ']).any(|word| word == it));
        let mut code = match imports[..] {
            [only] => format!("use hyperconf::{only};\n"),
            _ => format!("use hyperconf::{{{}}};\n", imports.join(", ")),
        };
        for definition in &self.definitions {
            code += "\n#[derive(Config, Clone, Debug, PartialEq)]\n";
            code += &self.definition(definition);
        }
        code
    }

    fn spelled(&self, shape: &Shape) -> String {
        match shape {
            Shape::Bool => "bool".into(),
            Shape::Unsigned => "u64".into(),
            Shape::Signed => "i64".into(),
            Shape::Float => "f64".into(),
            Shape::Text => "String".into(),
            Shape::Any => "Value".into(),
            Shape::Optional(inner) => format!("Option<{}>", self.spelled(inner)),
            Shape::Deferred(inner) => format!("Deferred<{}>", self.spelled(inner)),
            Shape::List(item) => format!("Vec<{}>", self.spelled(item)),
            Shape::Map(shapes) => {
                let [keys, values] = shapes.each_ref().map(|it| self.spelled(it));
                format!("IndexMap<{keys}, {values}>")
            }
            Shape::Named(index) => self.definitions[*index].name.clone(),
        }
    }

    fn definition(&self, definition: &Definition) -> String {
        let (name, variants) = (&definition.name, &definition.variants);
        if let Some(tag) = definition.tag {
            let laid_out = |may_join| {
                let one = |(index, variant)| {
                    self.variant(variant, self.has_defaults && index == 0, may_join)
                };
                Vec::from_iter(variants.iter().enumerate().map(one))
            };
            // rustfmt keeps a variant's fields on its line only if all variants take one line, or none does.
            let is_even = laid_out(true)
                .chunk_by(|a, b| (a.lines().count() > 1) == (b.lines().count() > 1))
                .count()
                == 1;
            return format!(
                "{}pub enum {name} {{\n{}}}\n",
                attribute([setting("tag", tag)], 0),
                laid_out(is_even).concat()
            );
        }
        let attribute = attribute(variants[0].rename_all(), 0);
        match self.declarations(&variants[0], "pub ", 1) {
            fields if fields.is_empty() => format!("pub struct {name} {{}}\n"),
            fields => format!("{attribute}pub struct {name} {{\n{fields}}}\n"),
        }
    }

    fn variant(&self, variant: &Variant, is_default: bool, may_join: bool) -> String {
        let Variant { name, key, .. } = variant;
        let is_own_key =
            key.bytes().all(|it| it.is_ascii_lowercase()) && name.eq_ignore_ascii_case(key);
        let items = [
            is_default.then(|| Literal::Word("default".into())),
            (!is_own_key).then(|| setting("rename", key)),
            variant.rename_all(),
        ];
        let attribute = attribute(items.into_iter().flatten(), 1);
        let fields = self.declarations(variant, "", 2);
        let joined = Vec::from_iter(fields.lines().map(str::trim)).join(" ");
        match fields {
            fields if fields.is_empty() => format!("{attribute}{INDENT}{name},\n"),
            _ if may_join && joined.len() <= VARIANT_WIDTH + 1 && !joined.contains("#[") => {
                format!(
                    "{attribute}{INDENT}{name} {{ {} }},\n",
                    joined.trim_end_matches(',')
                )
            }
            fields => format!("{attribute}{INDENT}{name} {{\n{fields}{INDENT}}},\n"),
        }
    }

    fn declarations(&self, variant: &Variant, visibility: &str, depth: usize) -> String {
        let has_case = variant.case().is_some();
        let field = |field: &Field| {
            let needs_rename = !has_case && field.bare_name() != field.key;
            let rename = needs_rename.then(|| setting("rename", &field.key));
            let value = field.default.as_ref();
            let bare = || Some(Literal::Word("default".into()));
            let default = match value.and_then(|it| self.default(&field.shape, it)) {
                Some(Literal::Group(_, items, _)) if items.is_empty() => bare(),
                Some(literal) => Some(literal.after("default = ")),
                None if self.has_defaults
                    && matches!(field.shape, Shape::List(_) | Shape::Map(_)) =>
                {
                    bare()
                }
                None => None,
            };
            let attribute = attribute(rename.into_iter().chain(default), depth);
            let name = format!("{}{visibility}{}:", INDENT.repeat(depth), field.name);
            match self.spelled(&field.shape) {
                ty if name.len() + ty.len() + 2 <= WIDTH => format!("{attribute}{name} {ty},\n"),
                ty => format!("{attribute}{name}\n{}{ty},\n", INDENT.repeat(depth + 1)),
            }
        };
        variant.fields.iter().map(field).collect()
    }
}
