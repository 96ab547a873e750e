//! The parser's state, and its steps through the tokens.

use hyperconf_core::{Origin, OriginExt, Problem, ProblemExt};

use super::token::{END, INDENT, Kind, Token};
use super::tree::{Name, Span};
use crate::budget::{Outcome, WRITE_IT_OUT, unsupported};

pub(super) struct Parser<'a> {
    /// The unread tokens, in reverse order.
    tokens: Vec<Token>,
    source: &'a Origin,
    /// Where the last token ended.
    end: u32,
    depth: usize,
    limit: usize,
    /// How many loops the current statement is in.
    pub loops: usize,
    pub is_in_function: bool,
    /// Where the last argument of a call began. Only there can a generator stand.
    pub argument_start: Option<u32>,
}

impl<'a> Parser<'a> {
    pub fn new(mut tokens: Vec<Token>, source: &'a Origin, limit: usize) -> Self {
        tokens.reverse();
        Self {
            tokens,
            source,
            end: 0,
            depth: 0,
            limit,
            loops: 0,
            is_in_function: false,
            argument_start: None,
        }
    }

    /// A parser for an f-string's field.
    pub fn inner(&self, tokens: Vec<Token>) -> Self {
        Self {
            depth: self.depth,
            ..Self::new(tokens, self.source, self.limit)
        }
    }

    pub fn is_at_top(&self) -> bool {
        self.depth == 0
    }

    pub fn peek(&self, ahead: usize) -> Option<&Kind> {
        self.tokens.iter().nth_back(ahead).map(|token| &token.kind)
    }

    /// The keyword or punctuation after `ahead` tokens, or `""` for any other token.
    pub fn symbol_after(&self, ahead: usize) -> &'static str {
        match self.peek(ahead) {
            Some(Kind::Symbol(symbol)) => symbol,
            Some(_) => "",
            None => END,
        }
    }

    pub fn symbol(&self) -> &'static str {
        self.symbol_after(0)
    }

    pub fn next(&mut self) -> Option<Kind> {
        let token = self.tokens.pop()?;
        self.end = token.span.end;
        Some(token.kind)
    }

    #[inline]
    pub fn eat(&mut self, symbol: &str) -> bool {
        self.symbol() == symbol && self.next().is_some()
    }

    pub fn expect(&mut self, symbol: &str) -> Outcome<()> {
        match self.eat(symbol) {
            true => Ok(()),
            false if symbol.contains(' ') => Err(self.expected(symbol)),
            false => Err(self.expected(&format!("`{symbol}`"))),
        }
    }

    pub fn name(&mut self) -> Outcome<Name> {
        let span = self.here();
        if matches!(self.peek(0), Some(Kind::Name(_)))
            && let Some(Kind::Name(text)) = self.next()
        {
            return Ok(Name { text, span });
        }
        Err(self.expected("a name"))
    }

    /// The span of the next token.
    pub fn here(&self) -> Span {
        let end = self.end;
        let next = self.tokens.last();
        next.map_or(Span { start: end, end }, |token| token.span)
    }

    pub fn since(&self, start: Span) -> Span {
        Span {
            start: start.start,
            end: self.end,
        }
    }

    pub fn origin(&self, span: Span) -> Origin {
        self.source.slice(span.range())
    }

    pub fn invalid(&self, reason: &str, span: Span) -> Problem {
        Problem::syntax(format!("invalid Python: {reason}"), &self.origin(span))
    }

    /// The error for a next token that is not `what`, or that starts something unsupported.
    #[cold]
    pub fn expected(&self, what: &str) -> Problem {
        let symbol = self.symbol();
        let instead = match symbol {
            "yield" | "async" | "await" | "@" => {
                "write the values out, or make them with a comprehension"
            }
            "class" => "use `dict(...)`",
            "try" => "keep just the branch that applies",
            "while" => "use `for` with a `range`",
            "global" | "nonlocal" => "return the value, and assign it outside",
            ":=" => "assign on a line of its own",
            "..." => WRITE_IT_OUT,
            INDENT => return self.invalid("this line is indented for no reason", self.here()),
            _ => return self.invalid(&format!("expected {what}"), self.here()),
        };
        unsupported(format_args!("`{symbol}`"), instead).at(&self.origin(self.here()))
    }

    /// Runs `parse` one level deeper. All recursion comes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth >= self.limit {
            return Err(Problem::too_deep(self.limit, &self.origin(self.here())));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
