//! How messages spell an expression, and where they say it is.

use oneapi_rs_ir::syntax::Site;
use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;

/// How many characters of an expression a message shows.
const SHOWN: usize = 100;

pub(super) fn site(expression: &impl ToTokens) -> Site {
    let tokens = expression.to_token_stream();
    let at = tokens.clone().into_iter().next().map_or_else(Span::call_site, |first| first.span());
    // Only the compiler has files, and this crate's own tests run without it.
    let place = proc_macro::is_available()
        .then(|| format!("{}:{}", at.unwrap().file(), at.unwrap().line()));
    let mut text = String::new();
    write(tokens, SHOWN, &mut text);
    if let Some((cut, _)) = text.char_indices().nth(SHOWN) {
        text.replace_range(cut.., "…");
    }
    Site { text, place: place.unwrap_or_default() }
}

/// Much as rustfmt would write it.
pub(crate) fn spelled(expression: &impl ToTokens) -> String {
    let mut text = String::new();
    write(expression.to_token_stream(), usize::MAX, &mut text);
    text
}

/// Stops soon after `most` characters.
fn write(tokens: TokenStream, most: usize, text: &mut String) {
    const KEYWORDS: [&str; 11] =
        ["as", "break", "else", "for", "if", "in", "let", "match", "mut", "return", "while"];
    // Whether an operand has just ended, and whether the next token is set off.
    let (mut after_operand, mut apart, mut operator) = (false, false, String::new());
    // Whether this is among a closure's parameters, and inside how many `<` of a turbofish.
    let (mut in_parameters, mut angles) = (false, 0);
    for token in tokens {
        if text.len() / 4 > most {
            return;
        }
        let space = |text: &mut String, wanted: bool| text.extend(wanted.then_some(' '));
        match token {
            TokenTree::Punct(mark) => {
                operator.push(mark.as_char());
                let opens = operator == "::<" || operator == "<" && text.ends_with("::");
                if opens || angles > 0 && matches!(&*operator, "<" | ">") {
                    (angles, after_operand) =
                        if operator == ">" { (angles - 1, true) } else { (angles + 1, false) };
                    *text += &std::mem::take(&mut operator);
                    apart = after_operand;
                } else if mark.spacing() == Spacing::Alone || operator == "'" {
                    let bar = operator == "|" && (in_parameters || !after_operand);
                    in_parameters ^= bar;
                    let tight = bar
                        || matches!(
                            &*operator,
                            "." | ".." | "..=" | "::" | "?" | "!" | "," | ";" | ":"
                        );
                    space(text, apart && !(tight && after_operand));
                    *text += &operator;
                    apart = matches!(&*operator, "," | ";" | ":" | "?")
                        || after_operand && (bar || !tight);
                    after_operand = std::mem::take(&mut operator) == "?";
                }
            }
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::Brace => ("{ ", " }"),
                    Delimiter::None => ("", ""),
                };
                space(text, apart && !(after_operand && open.len() == 1));
                *text += open;
                write(group.stream(), most, text);
                *text += close;
                (after_operand, apart) = (true, true);
            }
            word => {
                let word = word.to_string();
                space(text, apart);
                *text += &word;
                (after_operand, apart) = (!KEYWORDS.contains(&&*word), true);
            }
        }
    }
}

#[cfg(test)]
#[test]
fn expressions_are_spelled_as_people_write_them() {
    for text in [
        "a[y * width - 1]",
        "-f32::sqrt(*x, &mut p.x)? / 2",
        "assert!(!a && b <= c)",
        "fold(0, |a, &b| a | b)",
        "all.sum::<Pair<u8>>() > 1",
        "for k in (0..n).rev() { s += k; }",
    ] {
        assert_eq!(spelled(&syn::parse_str::<syn::Expr>(text).unwrap()), text);
    }
}
