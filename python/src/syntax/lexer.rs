//! From text to tokens.

use std::ops::Range;
use std::rc::Rc;

use hyperconf_core::format::CURLY_QUOTES;
use hyperconf_core::{Origin, OriginExt, Problem, ProblemExt};

use super::placeholder::{Placeholder, SourceFile};
use super::token::{self, DEDENT, INDENT, Kind, NEWLINE, Token};
use super::tree::Span;
use crate::budget::{Budget, Outcome, too_large, unsupported};

const RECENT_NAMES: usize = 127;
/// The search for a placeholder's end stops here, or a file could take quadratic time.
const LONGEST_PLACEHOLDER: usize = 4096;

pub(super) fn tokens(file: &SourceFile<'_>, budget: &mut Budget) -> Outcome<Vec<Token>> {
    let text = file.source.text();
    let mut lexer = Lexer {
        file,
        budget,
        text,
        at: 0,
        pinned: None,
        tokens: Vec::with_capacity(text.len().min(1 << 16) / 4),
        recent_names: &mut [const { None }; RECENT_NAMES],
    };
    lexer.lines()?;
    Ok(lexer.tokens)
}

pub(super) struct Lexer<'a> {
    pub file: &'a SourceFile<'a>,
    pub budget: &'a mut Budget,
    /// The file up to where this lexer must stop, or the replacement of a placeholder.
    pub text: &'a str,
    pub at: usize,
    /// While reading a placeholder's replacement, the placeholder's span, which every token gets.
    pub pinned: Option<Span>,
    pub tokens: Vec<Token>,
    recent_names: &'a mut [Option<Rc<str>>; RECENT_NAMES],
}

impl<'a> Lexer<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn span(&self, range: Range<usize>) -> Span {
        self.pinned.unwrap_or(Span::of(range))
    }

    pub fn origin(&self, range: Range<usize>) -> Origin {
        self.file.source.slice(self.span(range).range())
    }

    pub fn invalid(&self, reason: &str, range: Range<usize>) -> Problem {
        Problem::syntax(format!("invalid Python: {reason}"), &self.origin(range))
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, start: usize) -> Outcome<()> {
        // This also pays for the part of the syntax tree that the token becomes.
        let in_tree = match kind {
            Kind::Symbol("," | ")" | "]" | "}") => 0,
            _ => 2,
        };
        self.budget
            .reserve::<Token>(1 + in_tree)
            .map_err(|it| it.at(&self.origin(start..self.at)))?;
        self.tokens.push(Token {
            kind,
            span: self.span(start..self.at),
        });
        Ok(())
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|&byte| wanted(byte)).count();
        self.at += length;
        &rest[..length]
    }

    fn lines(&mut self) -> Outcome<()> {
        let mut indents = vec![""];
        while self.at < self.text.len() {
            let blanks = self.skip_while(|byte| b" \t\x0c".contains(&byte));
            let indent = blanks.rsplit('\x0c').next().unwrap_or_default();
            if !self.rest().is_empty() && !self.rest().starts_with(['#', '\n']) {
                // Indents are compared as text, so the width of a tab does not matter.
                let last = indents.last().copied().unwrap_or_default();
                if indent.len() > last.len() && indent.starts_with(last) {
                    indents.push(indent);
                    self.push(Kind::Symbol(INDENT), self.at)?;
                }
                while indents.pop_if(|last| last.len() > indent.len()).is_some() {
                    self.push(Kind::Symbol(DEDENT), self.at)?;
                }
                if indents.last() != Some(&indent) {
                    return Err(self.invalid(
                        "the indentation matches no line above",
                        self.at - indent.len()..self.at,
                    ));
                }
                self.line(false)?;
                self.push(Kind::Symbol(NEWLINE), self.at)?;
            }
            self.skip_while(|byte| byte != b'\n');
            self.at = self.text.len().min(self.at + 1);
        }
        (1..indents.len()).try_for_each(|_| self.push(Kind::Symbol(DEDENT), self.at))
    }

    /// Reads up to a line break outside brackets, or to the end if all of it `is_enclosed`.
    fn line(&mut self, is_enclosed: bool) -> Outcome<()> {
        let mut open = Vec::new();
        loop {
            self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\x0c'));
            let start = self.at;
            let kind = match self.rest().as_bytes() {
                [] => {
                    return open.pop().map_or(Ok(()), |at| {
                        Err(self.invalid("this bracket is not closed", at..at + 1))
                    });
                }
                [b'\n', ..] if open.is_empty() && !is_enclosed => return Ok(()),
                [b'\n', ..] => {
                    self.at += 1;
                    continue;
                }
                [b'\\', b'\n', ..] => {
                    self.at += 2;
                    continue;
                }
                [b'#', ..] => {
                    self.skip_while(|byte| byte != b'\n');
                    continue;
                }
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number()?,
                [b'"' | b'\'', ..] => self.string("")?,
                [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => {
                    self.word()?;
                    continue;
                }
                rest => match self.placeholder()? {
                    Some(Placeholder::Inherited(path)) => Kind::Inherited(path.into()),
                    Some(Placeholder::Text(text)) => {
                        let pinned = self.span(start..self.at);
                        let tokens = self.enclosed(&text, 0, Some(pinned))?;
                        self.tokens.extend(tokens);
                        continue;
                    }
                    None => {
                        let mark = token::punctuation(rest).ok_or_else(|| {
                            self.invalid("this character has no meaning here", start..start + 1)
                        })?;
                        match rest[0] {
                            b'(' | b'[' | b'{' => open.push(start),
                            b')' | b']' | b'}' => drop(open.pop()),
                            _ => {}
                        }
                        self.at += mark.len();
                        self.push(Kind::Symbol(mark), start)?;
                        continue;
                    }
                },
            };
            self.push(kind, start)?;
        }
    }

    /// Reads the placeholder that starts here, if one does.
    ///
    /// mmengine replaces them in the text before parsing. Doing it here keeps positions right.
    pub fn placeholder(&mut self) -> Outcome<Option<Placeholder<'a>>> {
        let (None, Some(rest)) = (self.pinned, self.rest().strip_prefix("{{")) else {
            return Ok(None);
        };
        if !rest.trim_start().starts_with(['_', '$', 'f', '\'', '"']) {
            return Ok(None);
        }
        let mut pairs = rest.as_bytes().windows(2).take(LONGEST_PLACEHOLDER);
        let end = pairs.position(|pair| pair == b"}}");
        self.budget.step(end.unwrap_or(LONGEST_PLACEHOLDER))?;
        let Some(end) = end else { return Ok(None) };
        let after = self.at + end + "{{}}".len();
        let found = self.file.placeholder(&rest[..end]);
        let found = found.map_err(|problem| problem.at(&self.origin(self.at..after)))?;
        if let Some(Placeholder::Text(text)) = &found {
            self.budget.reserve::<u8>(text.len())?;
        }
        if found.is_some() {
            self.at = after;
        }
        Ok(found)
    }

    /// The tokens of `text` from `at` on, as if it stood in brackets.
    pub fn enclosed(&mut self, text: &str, at: usize, pinned: Option<Span>) -> Outcome<Vec<Token>> {
        let mut inner = Lexer {
            file: self.file,
            budget: self.budget,
            text,
            at,
            pinned,
            tokens: Vec::new(),
            recent_names: self.recent_names,
        };
        inner.line(true)?;
        Ok(inner.tokens)
    }

    fn word(&mut self) -> Outcome<()> {
        let start = self.at;
        let word =
            self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80);
        // Python would take fullwidth letters for the plain ones.
        let is_letter = |c: char| {
            c.is_ascii() || (c.is_alphabetic() && !('\u{ff00}'..='\u{ff5e}').contains(&c))
        };
        if !word.is_ascii()
            && let Some((at, c)) = word.char_indices().find(|&(_, c)| !is_letter(c))
        {
            let problem = self.invalid(
                "this character has no meaning here",
                start + at..start + at + c.len_utf8(),
            );
            let help = if CURLY_QUOTES.contains(&c) {
                Some("use straight quotes")
            } else {
                c.is_whitespace().then_some("use a plain space")
            };
            return Err(problem.maybe_help(help.map(str::to_owned)));
        }
        if self.rest().starts_with(['"', '\''])
            && ["r", "u", "f", "b", "rf", "fr", "rb", "br"]
                .iter()
                .any(|it| word.eq_ignore_ascii_case(it))
        {
            return self.string(word).and_then(|kind| self.push(kind, start));
        }
        match token::keyword(word) {
            Some(keyword) => self.push(Kind::Symbol(keyword), start),
            None => {
                let name = self.name(word);
                self.push(Kind::Name(name), start)
            }
        }
    }

    /// Reuses a recent copy of the name, since most names are repeated.
    fn name(&mut self, word: &str) -> Rc<str> {
        let slot = word.bytes().fold(0, |sum: usize, byte| {
            sum.wrapping_mul(31) ^ usize::from(byte)
        }) % RECENT_NAMES;
        let recent = &mut self.recent_names[slot];
        recent.take_if(|name| **name != *word);
        Rc::clone(recent.get_or_insert_with(|| word.into()))
    }

    fn number(&mut self) -> Outcome<Kind> {
        let start = self.at;
        let radix = match self.rest().as_bytes() {
            [b'0', b'x' | b'X', ..] => 16,
            [b'0', b'o' | b'O', ..] => 8,
            [b'0', b'b' | b'B', ..] => 2,
            _ => 10,
        };
        let digits = |byte: u8| char::from(byte).is_digit(radix) || byte == b'_';
        self.at += if radix == 10 { 0 } else { 2 };
        let whole = self.skip_while(digits);
        if radix == 10 && self.rest().starts_with('.') {
            self.at += 1;
            self.skip_while(digits);
        }
        if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] | [b'e' | b'E', b'0'..=b'9', ..] =
            self.rest().as_bytes()
            && radix == 10
        {
            self.at += 2;
            self.skip_while(digits);
        }
        let (text, range) = (&self.text[start..self.at], start..self.at);
        if self.rest().starts_with(['j', 'J']) {
            return Err(
                unsupported("a complex number", "use a pair of floats").at(&self.origin(range))
            );
        }
        let is_glued = self.rest().starts_with(|c: char| c.is_ascii_digit());
        let numeral = match radix {
            10 => text,
            _ => whole.strip_prefix('_').unwrap_or(whole),
        };
        let malformed = || self.invalid("this number is malformed", range.clone());
        let plain = without_underscores(numeral, radix).filter(|it| !it.is_empty() && !is_glued);
        let plain = plain.ok_or_else(malformed)?;
        if radix == 10 && text.len() > whole.len() {
            return plain.parse().map(Kind::Float).map_err(|_| malformed());
        } else if radix == 10 && plain.starts_with('0') && plain.bytes().any(|it| it != b'0') {
            let problem = self.invalid("an integer cannot have a leading zero", range);
            return Err(problem.with_help("remove it, or write `0o` for octal"));
        }
        let number = i128::from_str_radix(&plain, radix).map(Kind::Int);
        number.map_err(|_| too_large().at(&self.origin(range)))
    }
}

/// A numeral without its underscores, if each stands between two digits.
pub(crate) fn without_underscores(text: &str, radix: u32) -> Option<std::borrow::Cow<'_, str>> {
    if !text.contains('_') {
        return Some(text.into());
    }
    let is_digit = |c: char| c.is_digit(radix);
    let mut underscores = text.match_indices('_');
    underscores
        .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit))
        .then(|| text.replace('_', "").into())
}
