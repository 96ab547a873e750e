//! The methods of text.

use super::arguments::{Call, given};
use super::no_method;
use crate::budget::{Outcome, WRITE_IT_OUT, raise, unsupported};
use crate::heap::{Data, Heap, Object};
use crate::syntax::tree::Collection;

/// Python's whitespace: that of Unicode, and four ASCII separators.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

pub(super) fn method(heap: &mut Heap, text: &str, name: &str, mut call: Call<'_>) -> Outcome<Data> {
    heap.budget.step(text.len() / 8)?;
    match name {
        "format" => call
            .named_as_dict(heap, Vec::new())
            .and_then(|named| heap.template(text, &call.positional, named)),
        "join" => {
            let [parts] = call.exactly()?;
            let (parts, mut joined) = (heap.items(&parts.data)?, String::new());
            for (position, part) in parts.iter().enumerate() {
                heap.append(&mut joined, if position > 0 { text } else { "" })?;
                heap.append(&mut joined, part.data.as_text()?)?;
            }
            Ok(joined.as_str().into())
        }
        "split" | "rsplit" => split(heap, text, name == "rsplit", call),
        "replace" => {
            let ([old, new], [most]) = call.fit([""])?;
            let (old, new) = (old.data.as_text()?, new.data.as_text()?);
            let count = text.matches(old).take(limit(most)?).count();
            heap.budget.scan(old)?;
            heap.budget.reserve::<u8>(count.saturating_mul(new.len()))?;
            heap.text(&text.replacen(old, new, count))
        }
        "strip" | "lstrip" | "rstrip" => {
            let letters = call.fit([""]).map(|([], [letters])| given(letters))?;
            let letters = letters.as_ref().map(Data::as_text).transpose()?;
            heap.budget
                .step(letters.map_or(0, str::len).saturating_mul(text.len()) / 64)?;
            let is_cut = |c| letters.map_or(is_space(c), |letters| letters.contains(c));
            heap.text(match name {
                "lstrip" => text.trim_start_matches(is_cut),
                "rstrip" => text.trim_end_matches(is_cut),
                _ => text.trim_matches(is_cut),
            })
        }
        "startswith" | "endswith" => {
            let [wanted] = call.exactly()?;
            let choices = match wanted.data {
                Data::Tuple(_) => heap.items(&wanted.data)?,
                _ => vec![wanted],
            };
            for choice in choices {
                let choice = choice.data.as_text()?;
                heap.budget.scan(choice)?;
                let is_found = match name {
                    "startswith" => text.starts_with(choice),
                    _ => text.ends_with(choice),
                };
                if is_found {
                    return Ok(Data::Bool(true));
                }
            }
            Ok(Data::Bool(false))
        }
        "zfill" | "ljust" | "rjust" => pad(heap, text, name, call),
        "count" | "find" | "rfind" | "index" | "partition" | "rpartition" | "removeprefix"
        | "removesuffix" => call
            .exactly()
            .and_then(|[part]| search(heap, text, name, part.data.as_text()?)),
        _ => case_or_class(heap, text, name).and_then(|data| call.exactly().map(|[]| data)),
    }
}

/// An optional count. A missing or negative one means no limit.
fn limit(count: Option<Object>) -> Outcome<usize> {
    Ok(count
        .map_or(Ok(-1), |it| it.data.as_int())?
        .try_into()
        .unwrap_or(usize::MAX))
}

fn split(heap: &mut Heap, text: &str, from_end: bool, call: Call<'_>) -> Outcome<Data> {
    let ([], [separator, most]) = call.fit(["sep", "maxsplit"])?;
    let (separator, most) = (given(separator), limit(most)?.saturating_add(1));
    let mut parts = Vec::new();
    let mut add = |part| heap.text(part).map(|part| parts.push(heap.object(part)));
    match separator.as_ref().map(Data::as_text).transpose()? {
        Some("") => return Err(raise("the separator cannot be empty")),
        Some(separator) if separator.len() > text.len() => add(text)?,
        Some(separator) if from_end => text.rsplitn(most, separator).try_for_each(add)?,
        Some(separator) => text.splitn(most, separator).try_for_each(add)?,
        None => {
            let (mut rest, mut left) = (text, most);
            loop {
                rest = if from_end {
                    rest.trim_end_matches(is_space)
                } else {
                    rest.trim_start_matches(is_space)
                };
                left -= 1;
                let cut = if from_end {
                    rest.rsplit_once(is_space).map(|(rest, word)| (word, rest))
                } else {
                    rest.split_once(is_space)
                };
                let Some((word, more)) = cut.filter(|_| left > 0) else {
                    break;
                };
                add(word)?;
                rest = more;
            }
            if !rest.is_empty() {
                add(rest)?;
            }
        }
    }
    if from_end {
        parts.reverse();
    }
    heap.collection(Collection::List, parts)
}

fn pad(heap: &mut Heap, text: &str, name: &str, call: Call<'_>) -> Outcome<Data> {
    let ([width], [fill]) = call.fit([""])?;
    let fill = match fill.as_ref().map(|it| it.data.as_text()).transpose()? {
        None if name == "zfill" => "0",
        None => " ",
        Some(fill) if name != "zfill" && fill.chars().nth(1).is_none() && !fill.is_empty() => fill,
        Some(_) => return Err(raise(format!("`{name}` cannot pad with that"))),
    };
    let room = usize::try_from(width.data.as_int()?.max(0))
        .unwrap_or(usize::MAX)
        .saturating_sub(text.chars().count());
    heap.budget.reserve::<char>(room)?;
    let (before, after) = text.split_at(if name == "ljust" {
        text.len()
    } else {
        usize::from(name == "zfill" && text.starts_with(['+', '-']))
    });
    heap.text(&[before, &fill.repeat(room), after].concat())
}

fn search(heap: &mut Heap, text: &str, name: &str, part: &str) -> Outcome<Data> {
    heap.budget.scan(part)?;
    let found = if name.starts_with('r') {
        text.rfind(part)
    } else {
        text.find(part)
    };
    let parts = match (name, found) {
        ("count", _) => return Ok(Data::Int(text.matches(part).count() as i128)),
        ("removeprefix", _) => return heap.text(text.strip_prefix(part).unwrap_or(text)),
        ("removesuffix", _) => return heap.text(text.strip_suffix(part).unwrap_or(text)),
        ("index", None) => return Err(raise(format!("the text does not have {part:?}"))),
        ("find" | "rfind" | "index", _) => {
            return Ok(Data::Int(
                found.map_or(-1, |at| text[..at].chars().count() as i128),
            ));
        }
        _ if part.is_empty() => return Err(raise("the separator cannot be empty")),
        (_, Some(at)) => [&text[..at], part, &text[at + part.len()..]],
        ("partition", None) => [text, "", ""],
        (_, None) => ["", "", text],
    };
    let parts = parts
        .into_iter()
        .map(|part| heap.text(part))
        .collect::<Outcome<Vec<_>>>()?;
    heap.tuple(parts)
}

fn case_or_class(heap: &mut Heap, text: &str, name: &str) -> Outcome<Data> {
    let all = |test: fn(&u8) -> bool| {
        Data::Bool(!text.is_empty() && text.bytes().all(|byte| test(&byte)))
    };
    let data = match name {
        "lower" => return heap.text(&text.to_lowercase()),
        "upper" => return heap.text(&text.to_uppercase()),
        "isdigit" | "isdecimal" | "isnumeric" => all(u8::is_ascii_digit),
        "isalpha" => all(u8::is_ascii_alphabetic),
        "isalnum" => all(u8::is_ascii_alphanumeric),
        "capitalize" | "title" => {
            let mut is_inside = false;
            let recased = text.chars().map(|c| {
                match std::mem::replace(&mut is_inside, name != "title" || c.is_alphabetic()) {
                    true => c.to_ascii_lowercase(),
                    false => c.to_ascii_uppercase(),
                }
            });
            heap.text(&String::from_iter(recased))?
        }
        _ => return Err(no_method("a str", name)),
    };
    // Beyond ASCII, Python goes by Unicode tables that Rust does not have.
    if text.is_ascii() {
        Ok(data)
    } else {
        Err(unsupported(
            format_args!("`{name}` on text that is not ASCII"),
            WRITE_IT_OUT,
        ))
    }
}
