//! The syntax tree. Chains are flat, so it is only as deep as the text's brackets and blocks.

use std::collections::HashSet;
use std::rc::Rc;

/// A range of bytes in a file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn of(range: std::ops::Range<usize>) -> Self {
        Self {
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub(crate) struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

pub(crate) struct Expression {
    pub form: Form,
    pub span: Span,
}

#[repr(u64)]
pub(crate) enum Form {
    None,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(Rc<str>),
    Format(Vec<Piece<Expression>>),
    Inherited(Rc<str>),
    Name(Rc<str>),
    Collection(Collection, Vec<Expression>),
    /// Entries, with no key for `**other`.
    Dict(Vec<(Option<Expression>, Expression)>),
    Comprehension(Box<Comprehension>),
    Starred(Box<Expression>),
    Unary(&'static str, Box<Expression>),
    /// Operators applied from left to right, `and` and `or` among them.
    Binary(Box<Expression>, Vec<(&'static str, Expression)>),
    Comparison(Box<Expression>, Vec<(&'static str, Expression)>),
    /// The condition, the value if it holds, and the value if not.
    Conditional(Box<[Expression; 3]>),
    /// Each suffix has the span from the start of the expression to the suffix's end.
    Access(Box<Expression>, Vec<(Suffix, Span)>),
    /// A `lambda`, or what a `def` assigns to its name.
    Function(Rc<Definition>),
}

pub(crate) struct Definition {
    pub name: Rc<str>,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
    /// The names that it assigns to, which hide the outer ones throughout its body.
    pub locals: HashSet<Rc<str>>,
}

pub(crate) struct Parameter {
    pub name: Name,
    pub passing: Passing,
    pub default: Option<Expression>,
}

/// How a parameter gets its value, in the order in which they must be declared.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Passing {
    Either,
    /// `*args`
    OtherPositions,
    ByName,
    /// `**kwargs`
    OtherNames,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Collection {
    List,
    Tuple,
    Set,
}

pub(crate) struct Comprehension {
    /// The type of the result, unless there is a `value`, which makes it a dict. A generator is a tuple.
    pub collection: Collection,
    pub item: Expression,
    pub value: Option<Expression>,
    pub loops: Vec<Loop>,
}

pub(crate) struct Loop {
    pub target: Expression,
    pub items: Expression,
    pub conditions: Vec<Expression>,
}

pub(crate) enum Suffix {
    Attribute(Name),
    Index(Expression),
    Slice(Box<[Option<Expression>; 3]>),
    Call(Vec<Argument>),
}

pub(crate) enum Argument {
    Positional(Expression),
    Named(Name, Expression),
    /// `**other`
    Spread(Expression),
}

/// A part of an f-string, whose fields hold an `E`.
pub(crate) enum Piece<E> {
    Text(String),
    Field {
        value: E,
        conversion: Option<char>,
        spec: Vec<Piece<E>>,
    },
}

pub(crate) struct Statement {
    pub action: Action,
    pub span: Span,
}

pub(crate) enum Action {
    Pass,
    Break,
    Continue,
    Evaluate(Expression),
    Assign(Vec<Expression>, Expression),
    Augment(Expression, &'static str, Expression),
    Delete(Expression),
    Assert(Expression, Option<Expression>),
    Import(Vec<Import>),
    /// `with read_base():`
    ReadBase(Vec<BaseImport>),
    Return(Option<Expression>),
    /// The exception is not evaluated, since nothing can catch it.
    Raise,
    /// Each condition with its block, and the block after `else`.
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    /// The body, and the block after `else`.
    For(Box<Loop>, Vec<Statement>, Vec<Statement>),
}

pub(crate) struct Import {
    pub variable: Name,
    /// The full dotted path of what is imported.
    pub path: String,
    /// Its text as a value in the config.
    pub shown: Rc<str>,
}

/// One `from module import ...` under `with read_base():`.
pub(crate) struct BaseImport {
    pub module: Name,
    /// It is empty for `*`.
    pub names: Vec<Import>,
}
