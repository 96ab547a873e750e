//! String literals, and the fields of f-strings.

use hyperconf_core::ProblemExt;
use hyperconf_core::format::escape;

use super::lexer::Lexer;
use super::placeholder::Placeholder;
use super::token::{Kind, Token};
use super::tree::Piece;
use crate::budget::{Outcome, unsupported};

#[derive(Clone, Copy)]
struct Style {
    is_raw: bool,
    is_format: bool,
    /// How many format specs it is inside.
    depth: usize,
}

type Pieces = Vec<Piece<Vec<Token>>>;

impl Lexer<'_> {
    /// Reads from the opening quote, which came after `prefix`.
    pub fn string(&mut self, prefix: &str) -> Outcome<Kind> {
        let (rest, start) = (self.rest(), self.at - prefix.len());
        let quote = &rest[..if rest.starts_with("'''") || rest.starts_with("\"\"\"") {
            3
        } else {
            1
        }];
        let body = &rest[quote.len()..];
        let length = length_of_body(body, quote).ok_or_else(|| {
            self.invalid("this string is not closed", start..self.at + quote.len())
        })?;
        let (whole, end) = (self.text, self.at + quote.len() + length);
        if prefix.contains(['b', 'B']) {
            return Err(unsupported("a bytes literal", "remove the `b`")
                .at(&self.origin(start..end + quote.len())));
        }
        let style = Style {
            is_raw: prefix.contains(['r', 'R']),
            is_format: prefix.contains(['f', 'F']),
            depth: 0,
        };
        if !style.is_raw
            && escape::is_windows_path(&body[..length])
            && has_known_escape(&body[..length])
        {
            let problem = escape::misread_path(&self.origin(start..end + quote.len()));
            return Err(problem.with_help("put `r` before the quote, or write two backslashes"));
        }
        let kind = if style.is_format || body[..length].contains(['\\', '{']) {
            (self.text, self.at) = (&whole[..end], end - length);
            let pieces = self.pieces(style)?;
            match &pieces[..] {
                [Piece::Text(text)] => Kind::Text(text.as_str().into()),
                _ => Kind::Format(pieces),
            }
        } else {
            Kind::Text(body[..length].into())
        };
        (self.text, self.at) = (whole, end + quote.len());
        Ok(kind)
    }

    /// Reads to the end of the text, or to the `}` that ends a spec.
    fn pieces(&mut self, style: Style) -> Outcome<Pieces> {
        let (mut pieces, mut text) = (Vec::new(), String::new());
        while let Some(c) = self
            .rest()
            .chars()
            .next()
            .filter(|&c| c != '}' || style.depth == 0)
        {
            let start = self.at;
            match self.placeholder()? {
                Some(Placeholder::Text(value)) => text += &value,
                Some(Placeholder::Inherited(path)) => {
                    let instead = format!("write `f'{{_base_.{path}}}'`");
                    return Err(unsupported("`{{_base_...}}` inside a string", &instead)
                        .at(&self.origin(start..self.at)));
                }
                None => {
                    self.at += c.len_utf8();
                    match c {
                        '\\' if !style.is_raw => self.escape(&mut text)?,
                        '{' | '}'
                            if style.is_format
                                && style.depth == 0
                                && self.rest().starts_with(c) =>
                        {
                            self.at += 1;
                            text.push(c);
                        }
                        '{' if style.is_format => {
                            let field = self.field(style, &mut text)?;
                            pieces.extend([Piece::Text(std::mem::take(&mut text)), field]);
                        }
                        '}' if style.is_format => {
                            return Err(self.invalid(
                                "a single `}` in an f-string must be doubled",
                                start..self.at,
                            ));
                        }
                        _ => text.push(c),
                    }
                }
            }
        }
        pieces.push(Piece::Text(text));
        Ok(pieces)
    }

    /// Reads what follows a backslash.
    fn escape(&mut self, text: &mut String) -> Outcome<()> {
        let (rest, start) = (self.rest(), self.at - 1);
        if rest.starts_with('\n') {
            self.at += 1;
        } else if rest.starts_with('N') {
            let problem = unsupported(r"`\N`", r"write the character, or `\u` and its number");
            return Err(problem.at(&self.origin(start..start + 2)));
        } else if escape::PYTHON.start(rest) {
            let (character, after) = escape::PYTHON.read(rest).ok_or_else(|| {
                self.invalid("this escape names no character", start..start + 2)
                    .with_help(r"for a backslash, write `\\`")
            })?;
            text.push(character);
            self.at += rest.len() - after.len();
        } else {
            // Python keeps any other backslash.
            text.push('\\');
        }
        Ok(())
    }

    /// Reads what follows a `{`. For `{name=}`, the name goes to `text`.
    fn field(&mut self, style: Style, text: &mut String) -> Outcome<Piece<Vec<Token>>> {
        let (rest, start) = (self.rest(), self.at);
        let unclosed = |lexer: &Self| {
            lexer.invalid("this field of an f-string is malformed", start - 1..start)
        };
        let length = length_of_expression(rest)
            .filter(|_| style.depth < 2)
            .ok_or_else(|| unclosed(self))?;
        let value = self.enclosed(&self.text[..start + length], start, self.pinned)?;
        self.at += length;
        let shows_itself = self.eat('=');
        if shows_itself {
            self.at = self.text.len() - self.rest().trim_ascii_start().len();
            text.push_str(&self.text[start..self.at]);
        }
        let mut conversion = None;
        if self.eat('!') {
            conversion = Some(
                ['r', 's', 'a']
                    .into_iter()
                    .find(|&c| self.eat(c))
                    .ok_or_else(|| unclosed(self))?,
            );
        }
        let spec = if self.eat(':') {
            self.pieces(Style {
                depth: style.depth + 1,
                ..style
            })?
        } else {
            Vec::new()
        };
        conversion = conversion.or((shows_itself && spec.is_empty()).then_some('r'));
        match self.eat('}') && !value.is_empty() {
            true => Ok(Piece::Field {
                value,
                conversion,
                spec,
            }),
            false => Err(unclosed(self)),
        }
    }

    fn eat(&mut self, c: char) -> bool {
        let is_next = self.rest().starts_with(c);
        self.at += usize::from(is_next);
        is_next
    }
}

fn length_of_body(body: &str, quote: &str) -> Option<usize> {
    let (bytes, mut at) = (body.as_bytes(), 0);
    loop {
        match *bytes.get(at)? {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return None,
            b'"' | b'\'' if bytes[at..].starts_with(quote.as_bytes()) => return Some(at),
            _ => at += 1,
        }
    }
}

fn length_of_expression(text: &str) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0_usize);
    loop {
        match bytes.get(at..)? {
            [] | [b'#', ..] => return None,
            [b'=' | b'!' | b'<' | b'>', b'=', ..] => at += 1,
            [b'}' | b':' | b'!' | b'=', ..] if depth == 0 => return Some(at),
            [b'(' | b'[' | b'{', ..] => depth += 1,
            [b')' | b']' | b'}', ..] => depth = depth.checked_sub(1)?,
            [b'"' | b'\'', ..] => at += length_of_body(&text[at + 1..], &text[at..=at])? + 1,
            _ => {}
        }
        at += 1;
    }
}

/// Python keeps the backslash of any other, as in `"C:\data"`.
fn has_known_escape(body: &str) -> bool {
    let is_escape =
        |after: &str| after.starts_with(char::is_alphanumeric) && escape::PYTHON.start(after);
    body.split(r"\\")
        .any(|part| part.split('\\').skip(1).any(is_escape))
}
