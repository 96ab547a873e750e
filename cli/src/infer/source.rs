//! Types as source code, laid out as rustfmt would.

use super::literal::{INDENT, Literal, WIDTH};
use super::shape::{Definition, Field, Shape, Types, Variant};

/// rustfmt puts an attribute's items on lines of their own if together they are wider.
const ATTRIBUTE_WIDTH: usize = 70;

type Case = (&'static str, fn(&str) -> String);
const CASES: [Case; 2] = [
    ("SCREAMING_SNAKE_CASE", str::to_ascii_uppercase),
    ("kebab-case", |name| name.replace('_', "-")),
];

pub fn of(types: &Types<'_>) -> String {
    let all_fields = types
        .definitions
        .iter()
        .flat_map(|it| &it.variants)
        .flat_map(|it| &it.fields);
    let spelled = Vec::from_iter(all_fields.map(|field| types.spelled(&field.shape)));
    let is_used = |name: &&str| {
        spelled
            .iter()
            .any(|it| it.split(['<', '>', ' ']).any(|word| word == *name))
    };
    let mut code =
        match Vec::from_iter(["IndexMap", "Value"].into_iter().filter(is_used)).join(", ") {
            others if others.is_empty() => "use hyperconf::Config;\n".to_owned(),
            others => format!("use hyperconf::{{Config, {others}}};\n"),
        };
    for definition in &types.definitions {
        code += "\n#[derive(Config, Clone, Debug, PartialEq)]\n";
        code += &types.definition(definition);
    }
    code
}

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
            let rows = Vec::from_iter(
                items
                    .iter()
                    .map(|it| format!("{indent}{INDENT}{}", it.lines(depth + 1))),
            );
            format!("{indent}#[config(\n{}\n{indent})]\n", rows.join(",\n"))
        }
    }
}

impl Field<'_> {
    fn bare_name(&self) -> &str {
        self.name.trim_start_matches("r#")
    }
}

impl Variant<'_> {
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

impl Types<'_> {
    fn spelled(&self, shape: &Shape) -> String {
        match shape {
            Shape::Bool => "bool".into(),
            Shape::Unsigned => "u64".into(),
            Shape::Signed => "i64".into(),
            Shape::Float => "f64".into(),
            Shape::Text => "String".into(),
            Shape::Any => "Value".into(),
            Shape::Optional(inner) => format!("Option<{}>", self.spelled(inner)),
            Shape::List(item) => format!("Vec<{}>", self.spelled(item)),
            Shape::Map(shapes) => format!(
                "IndexMap<{}, {}>",
                self.spelled(&shapes[0]),
                self.spelled(&shapes[1])
            ),
            Shape::Named(index) => self.definitions[*index].name.clone(),
        }
    }

    fn definition(
        &self,
        Definition {
            name,
            tag,
            variants,
        }: &Definition<'_>,
    ) -> String {
        let Some(tag) = tag else {
            let structure = |it: &Variant<'_>| match self.declarations(it, "pub ", 1) {
                fields if fields.is_empty() => format!("pub struct {name} {{}}\n"),
                fields => format!(
                    "{}pub struct {name} {{\n{fields}}}\n",
                    attribute(it.rename_all(), 0)
                ),
            };
            return variants.iter().map(structure).collect();
        };
        let variants = String::from_iter(
            variants
                .iter()
                .enumerate()
                .map(|(index, it)| self.variant(it, index == 0)),
        );
        format!(
            "{}pub enum {name} {{\n{variants}}}\n",
            attribute([setting("tag", tag)], 0)
        )
    }

    fn variant(&self, variant: &Variant<'_>, is_default: bool) -> String {
        let Variant { name, key, .. } = variant;
        let is_own_key =
            key.bytes().all(|it| it.is_ascii_lowercase()) && name.eq_ignore_ascii_case(key);
        let items = [
            is_default.then(|| Literal::Word("default".into())),
            (!is_own_key).then(|| setting("rename", key)),
            variant.rename_all(),
        ];
        let attribute = attribute(items.into_iter().flatten(), 1);
        match self.declarations(variant, "", 2) {
            fields if fields.is_empty() => format!("{attribute}{INDENT}{name},\n"),
            fields => format!("{attribute}{INDENT}{name} {{\n{fields}{INDENT}}},\n"),
        }
    }

    fn declarations(&self, variant: &Variant<'_>, visibility: &str, depth: usize) -> String {
        let has_case = variant.case().is_some();
        let field = |field: &Field<'_>| {
            let rename =
                (!has_case && field.bare_name() != field.key).then(|| setting("rename", field.key));
            let given = field
                .default
                .and_then(|value| self.default(&field.shape, value));
            let default = match (given, &field.shape) {
                (Some(Literal::Group(_, items, _)), _) if items.is_empty() => {
                    Some(Literal::Word("default".into()))
                }
                (Some(literal), _) => Some(literal.after("default = ")),
                (None, Shape::List(_) | Shape::Map(_)) => Some(Literal::Word("default".into())),
                (None, _) => None,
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
