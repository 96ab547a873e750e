//! Rewrites a formula to read borrowed fields, through operators that cannot panic.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Lit, Member, UnOp};

use super::{Formula, at, below_self, extent, operators, ungrouped};
use crate::mistakes::{Mistakes, advice};
use crate::model::{mentions, name};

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
        let names = |path: &[Member]| path.iter().map(name).collect::<Vec<_>>();
        if !self
            .operands
            .iter()
            .any(|known| names(known) == names(&path))
        {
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
        let field = self
            .field(&written)
            .filter(|_| has_self || !self.is_local(&written))?
            .clone();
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
            let fields: Vec<_> = self.fields.iter().map(name).collect();
            let advice = advice(&written, fields.iter().map(String::as_str));
            self.mistakes
                .add(first, format!("no field `{written}`; {advice}"));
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

    /// A macro's tokens are not ours to rewrite, so the fields in them keep their names.
    fn bind_in_macro(&mut self, tokens: TokenStream) {
        for token in tokens {
            let words: Vec<(String, Span)> = match &token {
                TokenTree::Group(group) => {
                    self.bind_in_macro(group.stream());
                    continue;
                }
                TokenTree::Ident(ident) => vec![(ident.unraw().to_string(), ident.span())],
                TokenTree::Literal(text) => {
                    let text_of = text.to_string();
                    let captures = text_of.split('{').skip(1).flat_map(|it| {
                        it.split('}')
                            .next()
                            .unwrap_or_default()
                            .split(|c: char| !c.is_alphanumeric() && c != '_')
                    });
                    captures
                        .map(|capture| (capture.to_owned(), text.span()))
                        .collect()
                }
                TokenTree::Punct(_) => continue,
            };
            for (word, span) in words {
                if word == "self" {
                    self.note_operand(Vec::new());
                } else if let Some(Member::Named(field)) =
                    self.field(&word).filter(|_| !self.is_local(&word))
                {
                    let (field, mut binding) = (field.clone(), field.clone());
                    binding.set_span(span);
                    self.bind(field.into(), &binding);
                    self.note_operand(vec![binding.into()]);
                }
            }
        }
    }

    fn guard(&self, expr: &Expr, extent: (Span, Span)) -> Option<TokenStream> {
        match expr {
            Expr::Binary(binary) => {
                let has_local = mentions(binary.to_token_stream(), &|it| {
                    self.is_local(&it.unraw().to_string())
                });
                operators::guard(&binary.left, &binary.op, &binary.right, extent, has_local)
            }
            Expr::Unary(syn::ExprUnary {
                op: op @ UnOp::Neg(_),
                expr,
                ..
            }) => {
                let expr = ungrouped(expr);
                Some(quote_spanned!(at(op)=> __guard.negate(#expr)))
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
                call.args.iter_mut().for_each(|it| self.visit_callable(it));
            }
            Expr::MethodCall(call) => {
                self.visit_expr_mut(&mut call.receiver);
                call.args.iter_mut().for_each(|it| self.visit_callable(it));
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
                choice
                    .else_branch
                    .iter_mut()
                    .for_each(|(_, it)| self.visit_expr_mut(it));
            }
            // These hold constants, where no guard can be called.
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Const(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if let Some(guarded) = self.guard(expr, extent) {
            *expr = Expr::Verbatim(guarded);
        }
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local
            .init
            .iter_mut()
            .for_each(|it| self.visit_local_init_mut(it));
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
            // Unlike an array's, this length is no constant.
            match &mut list {
                Expr::Repeat(repeat) => [&mut repeat.expr, &mut repeat.len]
                    .into_iter()
                    .for_each(|it| self.visit_expr_mut(it)),
                list => self.visit_expr_mut(list),
            }
            if let Some(TokenTree::Group(group)) = list.into_token_stream().into_iter().next() {
                call.tokens = group.stream();
            }
        } else {
            self.bind_in_macro(tokens.clone());
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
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
