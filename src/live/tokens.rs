//! A source file as a flat list of tokens, without white space and comments.

use proc_macro2::{Delimiter, LexError, Spacing, Span, TokenStream, TokenTree};
use syn::Lit;

/// After these a minus sign negates, though they look like the end of an operand.
const KEYWORDS: [&str; 7] = ["break", "else", "if", "in", "match", "return", "while"];

pub(super) struct Token {
    /// Its line and column, both from 1.
    pub(super) place: (usize, usize),
    pub(super) kind: Kind,
    /// The meaning of a literal, whatever its spelling. The text of anything else.
    pub(super) text: String,
}

#[derive(PartialEq)]
pub(super) enum Kind {
    Text,
    Integer { suffix: String },
    Float { suffix: String },
    Flag,
    Other { ends_operand: bool },
}

/// The tokens, or the line of an error. Call it only on the watcher's own thread: it voids every
/// span of `proc_macro2` that the thread holds, and the program may have some.
pub(super) fn tokens_of(source: &str) -> Result<Vec<Token>, usize> {
    let mut tokens = Vec::new();
    // As the compiler does, or the line ends inside a string would count as an edit.
    let stream = source.trim_start_matches('\u{feff}').replace("\r\n", "\n").parse::<TokenStream>();
    let flattened = stream
        .map(|stream| flatten(stream, &mut tokens))
        .map_err(|error: LexError| error.span().start().line);
    // The parser keeps each text for the sake of spans, and this thread holds none any more.
    proc_macro2::extra::invalidate_current_thread_spans();
    flattened.map(|()| tokens)
}

fn flatten(stream: TokenStream, tokens: &mut Vec<Token>) {
    let mut trees = stream.into_iter().peekable();
    while let Some(tree) = trees.next() {
        let (span, text) = (tree.span(), || tree.to_string());
        let (kind, text) = match &tree {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::Brace | Delimiter::None => ("{", "}"),
                };
                push(tokens, group.span_open(), Kind::Other { ends_operand: false }, open.into());
                flatten(group.stream(), tokens);
                push(tokens, group.span_close(), Kind::Other { ends_operand: true }, close.into());
                continue;
            }
            TokenTree::Ident(name) if name == "true" || name == "false" => (Kind::Flag, text()),
            TokenTree::Ident(name) => {
                (Kind::Other { ends_operand: !KEYWORDS.iter().any(|word| name == word) }, text())
            }
            TokenTree::Punct(punct) => {
                (Kind::Other { ends_operand: punct.as_char() == '?' }, text())
            }
            TokenTree::Literal(literal) => match Lit::new(literal.clone()) {
                Lit::Str(it) => (Kind::Text, it.value()),
                Lit::Int(it) => (
                    Kind::Integer { suffix: it.suffix().into() },
                    take_sign(tokens, trees.peek()) + it.base10_digits(),
                ),
                Lit::Float(it) => (
                    Kind::Float { suffix: it.suffix().into() },
                    take_sign(tokens, trees.peek()) + it.base10_digits(),
                ),
                _ => (Kind::Other { ends_operand: true }, text()),
            },
        };
        push(tokens, span, kind, text);
    }
}

fn push(tokens: &mut Vec<Token>, span: Span, kind: Kind, text: String) {
    tokens.push(Token { place: (span.start().line, span.start().column + 1), kind, text });
}

/// Takes the last token if it is a minus sign that negates, so that an edit may change the sign.
fn take_sign(tokens: &mut Vec<Token>, next: Option<&TokenTree>) -> String {
    // In `-2.pow(2)` the sign belongs to the result.
    if matches!(next, Some(TokenTree::Punct(it)) if it.as_char() == '.' && it.spacing() == Spacing::Alone)
    {
        return String::new();
    }
    let is_operator = |token: &Token| token.kind == Kind::Other { ends_operand: false };
    match &tokens[..] {
        [.., before, sign] if is_operator(before) && is_operator(sign) && sign.text == "-" => {
            tokens.pop().map(|sign| sign.text).unwrap_or_default()
        }
        _ => String::new(),
    }
}
