//! Python's built-in functions, and those of `copy` and `os`.

use hyperconf_core::ProblemExt;

use super::arguments::{Call, given};
use super::math;
use super::string::is_space;
use crate::budget::{Outcome, raise, too_large};
use crate::heap::{Arguments, Cursor, Data, Heap, Number, Object, Range, self_keyed, to_integer};
use crate::syntax::tree::Collection;
use crate::syntax::{read_variable, without_underscores};

pub(super) fn call(heap: &mut Heap, name: &str, call: Call<'_>) -> Outcome<Object> {
    let data = match name {
        "dict" => Data::Dict(dict(heap, call)?),
        "min" | "max" => return extreme(heap, if name == "min" { "<" } else { ">" }, call),
        "copy.deepcopy" => return call.exactly().and_then(|[value]| heap.deep_copy(value)),
        "copy.copy" => call.exactly().and_then(|[value]| heap.copy(&value.data))?,
        "os.getenv" | "os.environ.get" => return getenv(heap, call),
        "print" => Data::None,
        "globals" | "locals" => return Err(raise(format!("`{name}` takes no arguments"))),
        "bool" | "int" | "float" | "str" | "list" | "tuple" | "set" => convert(heap, name, call)?,
        "abs" | "round" | "pow" | "divmod" | "sum" => arithmetic(heap, name, call)?,
        "len" => Data::Int(call.exactly().and_then(|[value]| heap.len(&value.data))?),
        "isinstance" => Data::Bool(
            call.exactly()
                .and_then(|[value, types]| is_instance(heap, &value.data, &types.data))?,
        ),
        "chr" => {
            let code = call.exactly().and_then(|[code]| code.data.as_int())?;
            let c = u32::try_from(code).ok().and_then(char::from_u32);
            heap.text(
                &c.ok_or_else(|| raise(format!("{code} is the code of no character")))?
                    .to_string(),
            )?
        }
        "ord" => {
            let [text] = call.exactly()?;
            let c: char = text
                .data
                .as_text()?
                .parse()
                .map_err(|_| raise("`ord` takes one character"))?;
            Data::Int(u32::from(c).into())
        }
        "repr" => {
            let [value] = call.exactly()?;
            heap.converted(&value.data, 'r')?.as_str().into()
        }
        "format" => {
            let ([value], [spec]) = call.fit([""])?;
            let spec = spec.as_ref().map_or(Ok(""), |it| it.data.as_text())?;
            heap.format(&value.data, spec)?.as_str().into()
        }
        _ if name.starts_with("math.") => math::call(heap, name, call)?,
        _ if name.starts_with("os.path.") => path(heap, name, call)?,
        _ => sequence(heap, name, call)?,
    };
    Ok(heap.object(data))
}

fn is_instance(heap: &mut Heap, value: &Data, types: &Data) -> Outcome<bool> {
    let types = match types {
        Data::Tuple(_) => heap.items(types)?.into_iter().map(|it| it.data).collect(),
        _ => vec![types.clone()],
    };
    for wanted in types {
        let is_match = match (&wanted, value.known()?) {
            (Data::Function("int"), it) => matches!(it, Data::Int(_) | Data::Bool(_)),
            (Data::Function("bool"), it) => matches!(it, Data::Bool(_)),
            (Data::Function("float"), it) => matches!(it, Data::Float(_)),
            (Data::Function("str"), it) => matches!(it, Data::Text(_)),
            (Data::Function("list"), it) => matches!(it, Data::List(_)),
            (Data::Function("tuple"), it) => matches!(it, Data::Tuple(_)),
            (Data::Function("dict"), it) => matches!(it, Data::Dict(_)),
            (Data::Function("set"), it) => matches!(it, Data::Set(_)),
            _ => return Err(wanted.is_not("a built-in type, such as `str`")),
        };
        if is_match {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A new dict, from the arguments of `dict` or `update`.
pub(super) fn dict(heap: &mut Heap, mut call: Call<'_>) -> Outcome<usize> {
    let entries = call
        .positional
        .pop()
        .map_or(Ok(Vec::new()), |it| heap.pairs(&it.data))?;
    let dict = call.named_as_dict(heap, entries)?;
    call.exactly().map(|[]| dict)
}

fn convert(heap: &mut Heap, name: &str, call: Call<'_>) -> Outcome<Data> {
    let value = call
        .fit([""])
        .map(|([], [value])| value.map(|it| it.data))?;
    if let Some(Data::Text(text)) = &value {
        heap.budget.scan(text)?;
    }
    let numeral = |text: &str| {
        without_underscores(text.trim_matches(is_space), 10)
            .map(String::from)
            .unwrap_or_default()
    };
    let unreadable = |text: &str| raise(format!("`{name}` cannot read {text:?}"));
    Ok(match (name, value) {
        ("bool", value) => Data::Bool(value.map_or(Ok(false), |it| heap.truth(&it))?),
        ("str", value) => value
            .map_or(Ok(String::new()), |it| heap.str(&it))?
            .as_str()
            .into(),
        ("int", Some(Data::Text(text))) => {
            Data::Int(numeral(&text).parse().map_err(|_| unreadable(&text))?)
        }
        ("int", Some(Data::Float(number))) => Data::Int(to_integer(number)?),
        ("int", value) => Data::Int(value.map_or(Ok(0), |it| it.as_int())?),
        ("float", Some(Data::Text(text))) => {
            Data::Float(numeral(&text).parse().map_err(|_| unreadable(&text))?)
        }
        ("float", value) => Data::Float(value.unwrap_or(Data::Int(0)).as_number()?.float()),
        ("set", value) => value
            .map_or(Ok(Vec::new()), |it| heap.members(&it))
            .and_then(|items| heap.set(items))?,
        (_, value) => {
            let items = value.map_or(Ok(Vec::new()), |it| heap.items(&it))?;
            match name {
                "list" => heap.collection(Collection::List, items)?,
                _ => heap.collection(Collection::Tuple, items)?,
            }
        }
    })
}

fn arithmetic(heap: &mut Heap, name: &str, call: Call<'_>) -> Outcome<Data> {
    match name {
        "abs" => match call.exactly().and_then(|[value]| value.data.as_number())? {
            Number::Int(number) => number.checked_abs().map(Data::Int).ok_or_else(too_large),
            Number::Float(number) => Ok(Data::Float(number.abs())),
        },
        "round" => {
            let ([value], [digits]) = call.fit(["ndigits"])?;
            match (value.data.as_number()?, given(digits)) {
                (Number::Float(number), None) => {
                    to_integer(number.round_ties_even()).map(Data::Int)
                }
                (number, digits) => number.round(digits.map_or(Ok(0), |it| it.as_int())?),
            }
        }
        "pow" => call
            .exactly()
            .and_then(|[a, b]| heap.binary(&a.data, "**", &b.data)),
        "divmod" => {
            let [a, b] = call.exactly()?.map(|it| it.data);
            let parts = [heap.binary(&a, "//", &b)?, heap.binary(&a, "%", &b)?];
            heap.tuple(parts)
        }
        _ => {
            let ([terms], [start]) = call.fit(["start"])?;
            let cursor = heap.cursor(&terms.data, false)?;
            let mut sum = start.map_or(Data::Int(0), |it| it.data);
            if matches!(sum, Data::Text(_)) {
                return Err(raise("`sum` cannot add text").with_help("use `''.join(...)`"));
            }
            while let Some(term) = heap.next(cursor)? {
                sum = heap.binary(&sum, "+", &term.data)?;
            }
            Ok(sum)
        }
    }
}

fn sequence(heap: &mut Heap, name: &str, mut call: Call<'_>) -> Outcome<Data> {
    let cursor = match name {
        "range" => return range(&call.all()?),
        "sorted" => {
            let items = call
                .positional
                .pop()
                .ok_or_else(|| raise("`sorted` needs a sequence"))?;
            return sorted(heap, &items.data, call)
                .and_then(|items| heap.collection(Collection::List, items));
        }
        "any" | "all" => {
            let cursor = call
                .exactly()
                .and_then(|[items]| heap.cursor(&items.data, false))?;
            while let Some(item) = heap.next(cursor)? {
                if heap.truth(&item.data)? == (name == "any") {
                    return Ok(Data::Bool(name == "any"));
                }
            }
            return Ok(Data::Bool(name == "all"));
        }
        "reversed" => {
            let [items] = call.exactly()?;
            return heap.cursor(&items.data, true).map(Data::Iterator);
        }
        "enumerate" => {
            let ([items], [start]) = call.fit(["start"])?;
            Cursor::Enumerate(
                heap.cursor(&items.data, false)?,
                start.map_or(Ok(0), |it| it.data.as_int())?,
            )
        }
        _ => {
            let is_strict = call
                .option("strict")
                .map_or(Ok(false), |it| heap.truth(&it.data))?;
            let mut cursors = Vec::new();
            for items in call.all()? {
                cursors.push(heap.cursor(&items.data, false)?);
            }
            Cursor::Zip(cursors, is_strict)
        }
    };
    heap.store_cursor(cursor).map(Data::Iterator)
}

fn range(arguments: &[Object]) -> Outcome<Data> {
    let small = |it: &Object| {
        i64::try_from(it.data.as_int()?)
            .map_err(|_| raise("the bounds of a range must fit 64 bits"))
    };
    let (start, stop, step) = match arguments.iter().map(small).collect::<Outcome<Vec<_>>>()?[..] {
        [stop] => (0, stop, 1),
        [start, stop] => (start, stop, 1),
        [start, stop, step] if step != 0 => (start, stop, step),
        _ => {
            return Err(raise(
                "`range` takes one to three integers, and its step cannot be zero",
            ));
        }
    };
    Ok(Data::Range(Range { start, stop, step }))
}

/// Each item with its sort key. A `key` function can give ties, so then a set is refused.
fn keyed(heap: &mut Heap, items: &Data, key: Option<Data>) -> Outcome<Vec<(Data, Object)>> {
    let Some(key) = key else {
        return heap.members(items).map(self_keyed);
    };
    let mut pairs = Vec::new();
    for item in heap.items(items)? {
        let mut arguments = Arguments::default();
        arguments.positional.push(item.clone());
        pairs.push((heap.call(&key, arguments)?.data, item));
    }
    Ok(pairs)
}

/// `call` has the options of `sorted` or `sort`.
pub(super) fn sorted(heap: &mut Heap, items: &Data, mut call: Call<'_>) -> Outcome<Vec<Object>> {
    let key = given(call.option("key"));
    let reverse = call.option("reverse");
    let is_reversed = reverse.map_or(Ok(0), |it| it.data.as_int())? != 0;
    let [] = call.exactly()?;
    // Reversing before and after keeps ties in their order.
    let turn = |mut pairs: Vec<_>| {
        if is_reversed {
            pairs.reverse();
        }
        pairs
    };
    let pairs = turn(keyed(heap, items, key)?);
    let sorted = turn(heap.sort(pairs)?);
    Ok(sorted.into_iter().map(|(_, item)| item).collect())
}

fn extreme(heap: &mut Heap, beats: &str, mut call: Call<'_>) -> Outcome<Object> {
    let key = given(call.option("key"));
    let default = match call.positional.len() {
        1 => call.option("default"),
        _ => None,
    };
    let items = match <[Object; 1]>::try_from(call.all()?) {
        Ok([only]) => only.data,
        Err(several) => heap.collection(Collection::Tuple, several)?,
    };
    let mut best: Option<(Data, Object)> = None;
    for pair in keyed(heap, &items, key)? {
        match &best {
            Some(best) if !heap.compare(&pair.0, beats, &best.0)? => {}
            _ => best = Some(pair),
        }
    }
    best.map(|(_, item)| item)
        .or(default)
        .ok_or_else(|| raise("the sequence is empty"))
}

/// With `/`, as on POSIX, so that a config is the same on every system.
fn path(heap: &mut Heap, name: &str, call: Call<'_>) -> Outcome<Data> {
    let mut path = String::new();
    if name == "os.path.join" && !call.positional.is_empty() {
        for part in call.all()? {
            match part.data.as_text()? {
                part if part.starts_with('/') => path.clear(),
                _ if !path.is_empty() && !path.ends_with('/') => path.push('/'),
                _ => {}
            }
            heap.append(&mut path, part.data.as_text()?)?;
        }
        return heap.text(&path);
    }
    call.exactly()
        .and_then(|[whole]| heap.append(&mut path, whole.data.as_text()?))?;
    let (folder, file) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
    heap.text(match folder.trim_end_matches('/') {
        _ if name == "os.path.basename" => file,
        "" => folder,
        trimmed => trimmed,
    })
}

fn getenv(heap: &mut Heap, call: Call<'_>) -> Outcome<Object> {
    let ([name], [default]) = call.fit(["default"])?;
    let Some(environment) = &heap.environment else {
        return Err(raise("reading environment variables is switched off here"));
    };
    let data = match (read_variable(environment, name.data.as_text()?)?, default) {
        (Some(text), _) => heap.text(&text)?,
        (None, Some(default)) => return Ok(default),
        (None, None) => Data::None,
    };
    Ok(heap.object(data))
}
