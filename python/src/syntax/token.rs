//! Tokens, keywords and punctuation.

use std::rc::Rc;

use super::tree::{Piece, Span};

pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

#[repr(u64)]
pub(super) enum Kind {
    /// A keyword or a punctuation mark, or one of the constants below.
    Symbol(&'static str),
    Name(Rc<str>),
    Int(i128),
    Float(f64),
    Text(Rc<str>),
    Format(Vec<Piece<Vec<Token>>>),
    /// The path in `{{_base_.a.b}}`.
    Inherited(Rc<str>),
}

pub(super) const NEWLINE: &str = "the end of the line";
pub(super) const INDENT: &str = "an indented block";
pub(super) const DEDENT: &str = "the end of the block";
pub(super) const END: &str = "the end";

pub(super) fn keyword(word: &str) -> Option<&'static str> {
    macro_rules! among {
        ($($keyword:literal)*) => {
            match word {
                $($keyword => Some($keyword),)*
                _ => None,
            }
        };
    }
    among!(
        "False" "None" "True" "and" "as" "assert" "async" "await" "break" "class" "continue" "def"
        "del" "elif" "else" "except" "finally" "for" "from" "global" "if" "import" "in" "is"
        "lambda" "nonlocal" "not" "or" "pass" "raise" "return" "try" "while" "with" "yield"
    )
}

/// The mark that `text` starts with.
pub(super) fn punctuation(text: &[u8]) -> Option<&'static str> {
    // Longer marks come before those that they start with, and common ones first.
    static MARKS: [&str; 41] = [
        "[", "]", "{", "}", "...", ".", ":=", ":", ";", "**=", "**", "*=", "*", "+=", "+", "-=",
        "-", "//=", "//", "/=", "/", "%=", "%", "<<=", "<<", "<=", "<", ">>=", ">>", ">=", ">",
        "!=", "&=", "&", "|=", "|", "^=", "^", "~", "@=", "@",
    ];
    let starts_text =
        |mark: &&str| mark.len() <= text.len() && mark.bytes().zip(text).all(|(a, b)| a == *b);
    match text {
        [b',', ..] => Some(","),
        [b'(', ..] => Some("("),
        [b')', ..] => Some(")"),
        [b'=', b'=', ..] => Some("=="),
        [b'=', ..] => Some("="),
        _ => MARKS.iter().copied().find(starts_text),
    }
}
