//! Rewrites a formula to read borrowed fields, through operators that cannot panic.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Lit, Member, UnOp};

use super::{Formula, below_self, operators};
use crate::mistakes::{Mistakes, advice};
use crate::syntax::{at, extent, mentions, name, names, ungrouped};

pub(super) fn rewrite(formula: &mut Formula, fields: &[Member], mistakes: &Mistakes) {
    let mut rewriter = Rewriter {
        fields,
        mistakes,
        locals: Vec::new(),
        bindings: &mut formula.bindings,
        operands: &mut formula.operands,
    };
    rewriter.visit_expr_mut(&mut formula.guarded);
}

struct Rewriter<'a> {
    fields: &'a [Member],
    mistakes: &'a Mistakes,
    /// The names that closures and patterns have bound, which hide fields.
    locals: Vec<String>,
    bindings: &'a mut Vec<(Member, Ident)>,
    operands: &'a mut Vec<Vec<Member>>,
}

impl Rewriter<'_> {
    fn field(&self, written: &str) -> Option<&Member> {
        self.fields.iter().find(|field| name(field) == written)
    }

    fn is_local(&self, written: &str) -> bool {
        self.locals.iter().any(|local| local == written)
    }

    fn note_operand(&mut self, path: Vec<Member>) {
        if !self.operands.iter().any(|it| names(it) == names(&path)) {
            self.operands.push(path);
        }
    }

    fn bind(&mut self, field: Member, binding: &Ident) {
        if !self.bindings.iter().any(|(_, known)| known == binding) {
            self.bindings.push((field, binding.clone()));
        }
    }

    /// Rewrites `a.b` or `self.a.b`, if `a` is a field.
    fn field_path(&mut self, expr: &Expr) -> Option<TokenStream> {
        let (path, has_self) = below_self(expr)?;
        let Some((first, rest)) = path.split_first() else {
            self.note_operand(path);
            return Some(quote_spanned!(at(expr)=> self));
        };
        let written = name(first);
        if !has_self && self.is_local(&written) {
            return None;
        }
        let field = self.field(&written)?.clone();
        let binding = format_ident!("__field_{}", written, span = at(first));
        self.bind(field, &binding);
        let rewritten = quote_spanned!(at(first)=> (*#binding) #(.#rest)*);
        self.note_operand(path);
        Some(rewritten)
    }

    /// Reports a name that can only have been meant as a field.
    fn refuse_unknown(&self, expr: &Expr) {
        let Some((path, has_self)) = below_self(expr) else {
            return;
        };
        let Some(first) = path.first() else { return };
        let written = name(first);
        if has_self || (written.starts_with(char::is_lowercase) && !self.is_local(&written)) {
            let fields = names(self.fields);
            let fields: Vec<_> = fields.iter().map(String::as_str).collect();
            let message = format!("no field `{written}`; {}", advice(&written, &fields));
            self.mistakes.add(first, &message);
        }
    }

    /// Visits what may be the name of a function, and so need not be a field.
    fn visit_callable(&mut self, expr: &mut Expr) {
        if !matches!(expr, Expr::Path(_)) {
            self.visit_expr_mut(expr);
        } else if let Some(rewritten) = self.field_path(expr) {
            *expr = Expr::Verbatim(rewritten);
        }
    }

    /// A macro's tokens cannot be rewritten safely, so each field that they mention is
    /// borrowed under its own name.
    fn bind_in_macro(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.bind_in_macro(group.stream()),
                TokenTree::Ident(ident) => self.bind_word(&ident.unraw().to_string(), ident.span()),
                // A format string can capture a field: `"{name:>width$}"`.
                TokenTree::Literal(text) => {
                    let mut word = String::new();
                    let mut in_braces = false;
                    for c in text.to_string().chars() {
                        if in_braces && (c.is_alphanumeric() || c == '_') {
                            word.push(c);
                        } else {
                            self.bind_word(&std::mem::take(&mut word), text.span());
                            in_braces = c == '{' || (in_braces && c != '}');
                        }
                    }
                }
                TokenTree::Punct(_) => {}
            }
        }
    }

    fn bind_word(&mut self, word: &str, span: Span) {
        if word == "self" {
            self.note_operand(Vec::new());
        } else if let Some(Member::Named(field)) = self.field(word)
            && !self.is_local(word)
        {
            let mut binding = field.clone();
            binding.set_span(span);
            self.bind(field.clone().into(), &binding);
            self.note_operand(vec![binding.into()]);
        }
    }

    /// The form of an operator or an index that cannot panic, if `expr` is one.
    fn guard(&self, expr: &Expr, extent: (Span, Span)) -> Option<TokenStream> {
        match expr {
            Expr::Binary(binary) => {
                let has_local = mentions(binary.to_token_stream(), &|it| {
                    self.is_local(&it.unraw().to_string())
                });
                operators::guard(&binary.left, &binary.op, &binary.right, extent, has_local)
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                let expr = ungrouped(&unary.expr);
                Some(quote_spanned!(at(&unary.op)=> __guard.negate(#expr)))
            }
            Expr::Index(syn::ExprIndex { expr, index, .. }) => Some(quote_spanned!(at(index)=>
                (*match (#expr).index_in_rule(#index) {
                    ::core::option::Option::Some(__item) => __item,
                    ::core::option::Option::None => return __guard.no_such_item(),
                })
            )),
            _ => None,
        }
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.locals.len();
        visit(self);
        self.locals.truncate(outer);
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if is_bare_literal(expr) {
            return;
        }
        if let Some(rewritten) = self.field_path(expr) {
            *expr = Expr::Verbatim(rewritten);
            return;
        }
        let extent = extent(expr);
        match expr {
            Expr::Path(_) | Expr::Field(_) if below_self(expr).is_some() => {
                self.refuse_unknown(expr)
            }
            Expr::Call(call) => {
                if !matches!(*call.func, Expr::Path(_)) {
                    self.visit_expr_mut(&mut call.func);
                }
                for argument in &mut call.args {
                    self.visit_callable(argument);
                }
            }
            Expr::MethodCall(call) => {
                self.visit_expr_mut(&mut call.receiver);
                for argument in &mut call.args {
                    self.visit_callable(argument);
                }
            }
            Expr::Closure(_) => self.scoped(|this| visit_mut::visit_expr_mut(this, expr)),
            // A pattern binds its names after the value is read.
            Expr::Let(binding) => {
                self.visit_expr_mut(&mut binding.expr);
                self.visit_pat_mut(&mut binding.pat);
            }
            Expr::ForLoop(each) => self.scoped(|this| {
                this.visit_expr_mut(&mut each.expr);
                this.visit_pat_mut(&mut each.pat);
                this.visit_block_mut(&mut each.body);
            }),
            Expr::If(choice) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut choice.cond);
                    this.visit_block_mut(&mut choice.then_branch);
                });
                if let Some((_, otherwise)) = &mut choice.else_branch {
                    self.visit_expr_mut(otherwise);
                }
            }
            // An array's length and a `const` block are constants, which cannot call the guard.
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Const(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if let Some(guarded) = self.guard(expr, extent) {
            *expr = Expr::Verbatim(guarded);
        }
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        if let Some(value) = &mut local.init {
            self.visit_local_init_mut(value);
        }
        self.visit_pat_mut(&mut local.pat);
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.locals.push(pattern.ident.unraw().to_string());
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        self.scoped(|this| visit_mut::visit_block_mut(this, block));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| visit_mut::visit_arm_mut(this, arm));
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        // `Size { width }` must become `Size { width: ... }`.
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let tokens = &call.tokens;
        if call.path.is_ident("vec")
            && let Ok(mut list) = syn::parse2(quote!([#tokens]))
        {
            if let Expr::Repeat(repeat) = &mut list {
                // Unlike an array's length, this one is not a constant.
                self.visit_expr_mut(&mut repeat.expr);
                self.visit_expr_mut(&mut repeat.len);
            } else {
                self.visit_expr_mut(&mut list);
            }
            if let Some(TokenTree::Group(group)) = list.into_token_stream().into_iter().next() {
                call.tokens = group.stream();
            }
        } else {
            self.bind_in_macro(tokens.clone());
        }
    }

    // Items, types and paths cannot read a field.
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
}

/// Whether `expr` is made of literals with no type of their own. The compiler checks
/// such arithmetic itself, and could not infer its type through a call.
fn is_bare_literal(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Lit(literal) => {
            matches!(literal.lit, Lit::Int(_) | Lit::Float(_)) && literal.lit.suffix().is_empty()
        }
        Expr::Unary(unary) => is_bare_literal(&unary.expr) || matches!(*unary.expr, Expr::Lit(_)),
        Expr::Binary(binary) => is_bare_literal(&binary.left) && is_bare_literal(&binary.right),
        _ => false,
    }
}
