//! Reads JSON from the parser's tokens, which spares building its tree first.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::Reader;
use super::pasted::pasted_character;
use crate::error::Problem;
use crate::key::Trail;
use crate::origin::Origin;
use crate::value::{Key, Map, Node, Value};

pub(super) fn read(source: &Origin, reader: &mut Reader<'_>) -> Result<Value, Problem> {
    let options = ScannerOptions {
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: true,
        allow_extended_string_escapes: false,
    };
    let mut json = Json {
        tokens: Scanner::new(source.text(), &options),
        source,
        reader,
    };
    let Some(first) = json.next()? else {
        return Ok(Value::plain("", source.slice(0..0)));
    };
    let root = json.value(Some(first), &Trail::ROOT)?;
    match json.next()? {
        None => Ok(root),
        Some(_) => Err(json.expected("the end of the text")),
    }
}

struct Json<'a, 'r> {
    tokens: Scanner<'a>,
    source: &'a Origin,
    reader: &'a mut Reader<'r>,
}

impl<'a> Json<'a, '_> {
    fn next(&mut self) -> Result<Option<Token<'a>>, Problem> {
        loop {
            match self.tokens.scan() {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(token) => return Ok(token),
                Err(error) => {
                    let mut reason = error.kind().to_string();
                    if let Some(initial) = reason.get_mut(..1) {
                        initial.make_ascii_lowercase();
                    }
                    return Err(self.invalid(&reason, error.range().start..error.range().end));
                }
            }
        }
    }

    fn invalid(&self, reason: &str, range: std::ops::Range<usize>) -> Problem {
        let culprit = self.source.slice(range.clone());
        let is_pythons = matches!(culprit.text(), "True" | "False" | "None");
        let help = is_pythons.then(|| "JSON spells these `true`, `false` and `null`".to_owned());
        let invalid =
            || Problem::syntax(format!("invalid JSON: {reason}"), &culprit).maybe_help(help);
        pasted_character(self.source, range.start).unwrap_or_else(invalid)
    }

    fn expected(&self, what: &str) -> Problem {
        let token = self.tokens.token_start()..self.tokens.token_end();
        self.invalid(&format!("expected {what}"), token)
    }

    /// The text from `start` to the end of the last token.
    fn since(&self, start: usize) -> Origin {
        self.source.slice(start..self.tokens.token_end())
    }

    fn value(&mut self, first: Option<Token<'a>>, at: &Trail<'_>) -> Result<Value, Problem> {
        let start = self.tokens.token_start();
        let node = match first {
            Some(Token::OpenBrace) => return self.object(start, at),
            Some(Token::OpenBracket) => return self.array(start, at),
            Some(Token::Null) => Node::Null,
            Some(Token::Boolean(flag)) => Node::Plain(if flag { "true" } else { "false" }.into()),
            Some(Token::Number("NaN" | "-NaN")) => Node::Float(f64::NAN),
            Some(Token::Number("Infinity")) => Node::Float(f64::INFINITY),
            Some(Token::Number("-Infinity")) => Node::Float(f64::NEG_INFINITY),
            Some(Token::Number(digits)) => Node::Plain(digits.to_owned().into()),
            Some(Token::String(text)) => Node::Text(text.into_owned().into()),
            _ => return Err(self.expected("a value")),
        };
        Ok(Value::new(node, self.since(start)))
    }

    fn array(&mut self, start: usize, at: &Trail<'_>) -> Result<Value, Problem> {
        self.reader.enter(at, &self.since(start))?;
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Some(Token::CloseBracket) => break,
                first => items.push(self.value(first, &at.index(items.len()))?),
            }
            match self.next()? {
                Some(Token::Comma) => {}
                Some(Token::CloseBracket) => break,
                _ => return Err(self.expected("`,` or `]`")),
            }
        }
        Ok(Value::list(items, self.since(start)))
    }

    fn object(&mut self, start: usize, at: &Trail<'_>) -> Result<Value, Problem> {
        self.reader.enter(at, &self.since(start))?;
        let mut entries = Map::default();
        loop {
            let key = match self.next()? {
                Some(Token::CloseBrace) => break,
                Some(Token::String(text)) => {
                    Key::text(text.into_owned(), self.since(self.tokens.token_start()))
                }
                _ => return Err(self.expected("a key in double quotes, or `}`")),
            };
            if self.next()? != Some(Token::Colon) {
                return Err(self.expected("`:`"));
            }
            let first = self.next()?;
            let value = self.value(first, &at.key(key.as_str()))?;
            self.reader.insert(&mut entries, key, value, at);
            match self.next()? {
                Some(Token::Comma) => {}
                Some(Token::CloseBrace) => break,
                _ => return Err(self.expected("`,` or `}`")),
            }
        }
        Ok(Value::map(entries, self.since(start)))
    }
}
