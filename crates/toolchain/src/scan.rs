//! A shallow reading of C++ and OpenCL C, without a preprocessor.
//!
//! What it finds are guesses. Callers confirm them with the compiler, or err on the safe side.

/// A longer text is not scanned, since its tokens take many times its size.
const MAX_BYTES: usize = 16 << 20;

/// Joins continued lines, drops a byte-order mark and makes all line ends `\n`.
pub fn logical_lines(text: &str) -> String {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Compilers allow blanks between the backslash and the end of the line.
    let lines = text.split_inclusive('\n').map(|line| {
        let content =
            line.strip_suffix('\n').map(|line| line.trim_end_matches([' ', '\t', '\x0b', '\x0c']));
        content.and_then(|content| content.strip_suffix('\\')).unwrap_or(line)
    });
    lines.collect()
}

/// The words, literals, line ends and single other characters of [`logical_lines`].
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
            let first = text.chars().next()?;
            let (len, is_comment) = if text.starts_with("//") {
                (text.find('\n'), true)
            } else if let Some(comment) = text.strip_prefix("/*") {
                (comment.find("*/").map(|end| end + 4), true)
            } else if first == '"' || first == '\'' {
                (Some(literal_len(text, first)), false)
            } else if is_word(first) {
                // An apostrophe in a number separates digits.
                (text.find(|c| !(is_word(c) || c == '\'' && first.is_ascii_digit())), false)
            } else {
                (Some(first.len_utf8()), false)
            };
            let token;
            (token, text) = text.split_at(len.unwrap_or(text.len()));
            if !is_comment {
                return Some(token);
            }
        }
    })
}

/// A literal that is not closed ends with its line.
fn literal_len(text: &str, quote: char) -> usize {
    let mut escaped = false;
    for (index, c) in text.char_indices().skip(1) {
        match c {
            '\n' => return index,
            _ if c == quote && !escaped => return index + 1,
            _ => escaped = c == '\\' && !escaped,
        }
    }
    text.len()
}

/// Whether `token` can name something.
pub fn is_identifier(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && token.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A function that returns `void`, as every kernel does.
#[derive(Debug, PartialEq)]
pub struct Function {
    /// Its name, without any namespace.
    pub name: String,
    /// The names of its parameters; empty where there is none.
    pub parameters: Vec<String>,
    /// Whether it is a plain function of the global namespace, which `&::name` denotes.
    pub global: bool,
}

/// The `void` functions that `text` defines, apart from those that macros make. A text of more
/// than 16 MiB has none.
pub fn functions(text: &str) -> Vec<Function> {
    if text.len() > MAX_BYTES {
        return Vec::new();
    }
    let text = logical_lines(text);
    let code = without_directives(&text);
    let mut functions = Vec::new();
    // For each open brace, whether what follows is in the global namespace.
    let mut scopes = Vec::new();
    let mut plain = true;
    let mut index = 0;
    while index < code.len() {
        let global = scopes.last() != Some(&false);
        match code[index..] {
            ["{", ..] => scopes.push(global && code[..index].ends_with(&["extern", "\"C\""])),
            ["}", ..] => (_, plain) = (scopes.pop(), true),
            [";", ..] => plain = true,
            ["template" | "static" | "inline", ..] => plain = false,
            ["void", name, "(", ref rest @ ..] if is_identifier(name) => {
                let (len, parameters) = defined_parameters(rest);
                // No definition starts in a parameter list, and looking there takes quadratic time.
                index += len;
                if let Some(parameters) = parameters {
                    functions.push(Function {
                        name: name.to_owned(),
                        parameters,
                        global: plain && global,
                    });
                }
            }
            _ => {}
        }
        index += 1;
    }
    functions
}

/// The names of the parameters of the function `name` that `text` defines with a queue among them; none if
/// that is not found.
pub fn host_parameters(text: &str, name: &str) -> Vec<String> {
    let text = logical_lines(if text.len() > MAX_BYTES { "" } else { text });
    let code = without_directives(&text);
    let mut lists = code.split(|token| *token == name).filter_map(|rest| rest.strip_prefix(&["("]));
    let defined = lists.find_map(|list| {
        let (len, names) = defined_parameters(list);
        let has_body = matches!(list.get(len + 1), Some(&("{" | "noexcept" | "-" | "try")));
        names.filter(|_| has_body && list[..len].contains(&"queue"))
    });
    defined.unwrap_or_default()
}

fn without_directives(text: &str) -> Vec<&str> {
    let all: Vec<_> = tokens(text).collect();
    let lines = all.split(|token| *token == "\n").filter(|line| line.first() != Some(&"#"));
    lines.flatten().copied().collect()
}

/// The length of the parameter list that starts `code`, and its names if a body follows it.
fn defined_parameters(code: &[&str]) -> (usize, Option<Vec<String>>) {
    const TYPE_WORDS: [&str; 9] =
        ["int", "long", "short", "char", "float", "double", "unsigned", "const", "__restrict__"];
    let (mut names, mut outer, mut depth) = (Vec::new(), Vec::<&str>::new(), 0);
    for (index, token) in code.iter().enumerate() {
        match *token {
            "," | ")" if depth == 0 => {
                let declaration = outer.split(|token| *token == "=").next().unwrap_or_default();
                match declaration {
                    [] | ["void"] => {}
                    [.., before, name]
                        if *before != ":" && is_identifier(name) && !TYPE_WORDS.contains(name) =>
                    {
                        names.push((*name).to_owned())
                    }
                    _ => names.push(String::new()),
                }
                if *token == ")" {
                    return (index, (code.get(index + 1) != Some(&";")).then_some(names));
                }
                outer.clear();
            }
            "(" | "<" | "[" => depth += 1,
            ")" | ">" | "]" => depth -= 1,
            ";" | "{" | "}" => return (index, None),
            _ if depth == 0 => outer.push(token),
            _ => {}
        }
    }
    (code.len(), None)
}

/// Every file name that `text` might include or test for. `None` if that cannot be told, as when a
/// macro supplies one or the text is longer than 16 MiB.
///
/// Conditions are ignored, so the list may be too long. It is never too short.
pub fn includes(text: &str) -> Option<Vec<String>> {
    const DIRECTIVES: [&str; 4] = ["include", "include_next", "import", "embed"];
    if text.len() > MAX_BYTES {
        return None;
    }
    let text = logical_lines(text);
    let all: Vec<_> = tokens(&text).collect();
    // A raw string can hide the start of a comment from `tokens`.
    if all
        .windows(2)
        .any(|pair| ["R", "LR", "uR", "UR", "u8R"].contains(&pair[0]) && pair[1].starts_with('"'))
    {
        return None;
    }
    let (mut names, mut end) = (Vec::new(), 0);
    for index in 0..all.len() {
        let operand = match all[index..] {
            ["#", word, operand, ..] | ["%", ":", word, operand, ..]
                if DIRECTIVES.contains(&word) =>
            {
                operand
            }
            [word, "(", operand, ..]
                if word.starts_with("__has_include") || word == "__has_embed" =>
            {
                operand
            }
            _ => continue,
        };
        let start = operand.as_ptr().addr() - text.as_ptr().addr();
        let close = if operand == "<" { '>' } else { '"' };
        let name = text[start..].strip_prefix(['"', '<'])?.split([close, '\n']).next()?;
        // Names inside names add up to a quadratic size. And `tokens` knows nothing of file names,
        // so it may take a part of one for a comment, and miss the directives after it.
        if start < end || name.contains("/*") {
            return None;
        }
        end = start + name.len();
        names.push(name.to_owned());
    }
    Some(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_come_with_parameter_names_and_scope() {
        let source = "\u{feff}#define M void in_macro() {}\r\n// void commented() {}\r\n\
            void declared(int a);\n\
            extern \"C\" { KERNEL(1) void a(const vec<float, 4> *in, unsigned int, ns::T, int n[2] /* , x */) { f(\"}\"); } }\n\
            template <class T> void b(T x = 1'0) {}\n\
            namespace n { void c(void) {} } void d() {}";
        let found: Vec<_> = functions(source)
            .into_iter()
            .map(|f| (f.name, f.parameters.join(","), f.global))
            .collect();
        let expected =
            [("a", "in,,,n", true), ("b", "x", false), ("c", "", false), ("d", "", true)];
        assert_eq!(
            found,
            expected.map(|(name, parameters, global)| (name.into(), parameters.into(), global))
        );
    }

    #[test]
    fn includes_are_found_in_any_spelling() {
        let source = "#include <a/b.h>\r# /* */ inc\\\nlude \"c d.h\"\n#if __has_include(<e>)\n// #include <f>";
        assert_eq!(includes(source).unwrap(), ["a/b.h", "c d.h", "e"]);
        assert_eq!(includes("#include NAME\n"), None);
        assert_eq!((includes("R\"(/*)\""), includes("\"ERROR\"")), (None, Some(vec![])));
    }
}
