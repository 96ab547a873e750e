//! Python's tuples in other formats, such as `(600, 800)` in YAML, which loads as text.

use hyperconf::Value;

/// The items of a list, or of text that is spelled as a tuple.
pub fn items(value: &Value) -> Option<Vec<Value>> {
    if let Some(items) = value.as_list() {
        return Some(items.to_vec());
    }
    let text = value.as_str()?;
    let inside = text.strip_prefix('(')?.strip_suffix(')')?;
    // A Python file has real tuples, and `(a)` is no tuple even there.
    if is_python(value) || !(inside.is_empty() || inside.contains(',')) {
        return None;
    }
    let items: Vec<Value> = value.extract().ok()?;
    items.iter().all(|it| is_item(it, text)).then_some(items)
}

pub fn is_python(value: &Value) -> bool {
    let extension = value.origin().file().and_then(|it| it.extension());
    extension.is_some_and(|it| it == "py")
}

/// Tells a tuple's items from a regular expression or a remark in brackets.
fn is_item(item: &Value, tuple: &str) -> bool {
    match (item.as_list(), item.as_str()) {
        (Some(inner), _) => inner.iter().all(|it| is_item(it, tuple)),
        (_, Some(text)) => {
            text.chars()
                .all(|c| c.is_alphanumeric() || "_-./".contains(c))
                || tuple.contains(&format!("'{text}'"))
                || tuple.contains(&format!("\"{text}\""))
        }
        _ => item.entries().is_none(),
    }
}
