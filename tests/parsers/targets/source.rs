//! Scanning source text for functions and included files.

use super::cost::in_linear_memory;
use super::{Choices, Target};
use oneapi_rs_toolchain::scan::{self, Function};

/// The scan of C++ and OpenCL C.
pub const SOURCE: Target = Target { generate: |choices| generate(choices).0.into(), accepts };

/// None of these defines a `void` function or includes a file.
const DECOYS: [&str; 6] = [
    "// void f() {} #include <f>\n",
    "/* void f() {\n#include <f> */",
    "auto s = \"void f() { \\\" #include <f>\";",
    "#define F \\\r\n void f() {\n",
    "void declared(int a);",
    "int é = 1'000 + '{';",
];

/// A text, the functions that it defines and the files that it includes.
fn generate(choices: &mut Choices<'_>) -> (String, Vec<Function>, Vec<String>) {
    let (mut text, mut functions, mut includes) = (String::new(), Vec::new(), Vec::new());
    for _ in 0..choices.within(1..5) {
        let (open, inside, close) =
            choices.pick(&[('<', "/", '>'), ('<', "\"", '>'), ('"', " ", '"'), ('"', ">", '"')]);
        let directive =
            choices.pick(&["#include ", "# /**/ inc\\\nlude", "#inc\\ \nlude ", "%:import"]);
        let file = format!("{}{inside}x.h", choices.identifier());
        text += &format!("{directive}{open}{file}{close}\n{}\n", choices.pick(&DECOYS));
        includes.push(file);

        let (name, parameters) = (choices.identifier(), choices.list(0..4, Choices::identifier));
        let declare = |name| {
            let (before, after) = choices.pick(&[
                ("int", ""),
                ("const vec<T, 4> *", ""),
                ("ns::T", "[2]"),
                ("float /* , */", " = f(1, 2)"),
            ]);
            format!("{before} {name}{after}")
        };
        let list =
            Vec::from_iter(parameters.iter().map(declare)).join(choices.pick(&[",", ",\r\n"]));
        let (before, after, global) = choices.pick(&[
            ("", "", true),
            ("extern \"C\" {", "}", true),
            ("namespace n { extern \"C\" {", "} }", false),
            ("template <class T>", "", false),
        ]);
        text +=
            &format!("{before} void {name}({list}) {{ if (a < b) {{ f(\"}}\"); }} }} {after}\n");
        functions.push(Function { name, parameters, global });
    }
    (text, functions, includes)
}

fn accepts(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let (functions, includes) =
        in_linear_memory(input, || (scan::functions(&text), scan::includes(&text)));
    // Names are pasted into C++, so they must be nothing but names.
    for Function { name, parameters, .. } in &functions {
        assert!(scan::is_identifier(name));
        assert!(parameters.iter().all(|name| name.is_empty() || scan::is_identifier(name)));
    }
    let lines = scan::logical_lines(&text);
    assert!(!lines.contains('\r') && scan::tokens(&lines).all(|token| !token.is_empty()));
    assert!(includes.iter().flatten().all(|name| !name.contains('\n') && lines.contains(name)));
    assert!(includes.iter().flatten().map(String::len).sum::<usize>() <= text.len());
    !functions.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::for_each_case;
    use crate::targets::cost::assert_linear_time;

    #[test]
    fn a_scan_finds_what_the_text_defines_and_includes() {
        for_each_case(|choices| {
            let (text, functions, includes) = generate(choices);
            assert_eq!(scan::functions(&text), functions, "{text}");
            assert_eq!(scan::includes(&text), Some(includes), "{text}");
        });
    }

    #[test]
    fn includes_are_unknown_where_a_name_could_hide_one() {
        assert_eq!(scan::includes("#include <a/*b>\n#include <c>\n"), None);
        assert_eq!(scan::includes("#include <a #include <b>\n"), None);
    }

    #[test]
    fn functions_are_found_in_linear_time() {
        for piece in ["void f(", "void f(a<", "extern \"C\" { void f() {}", "/*", "\"\\"] {
            assert_linear_time(|n| piece.repeat(n), |text| _ = scan::functions(text));
        }
    }

    #[test]
    fn includes_are_found_in_linear_time() {
        for piece in ["#include <", "__has_include(<", "#include <a>\n", "\\ \n"] {
            assert_linear_time(|n| piece.repeat(n), |text| _ = scan::includes(text));
        }
    }

    #[test]
    fn the_limit_is_16_mib() {
        let mut text = "#include <a>\nvoid f() {} //".to_owned();
        text += &"x".repeat((16 << 20) - text.len());
        assert_eq!(
            (scan::functions(&text).len(), scan::includes(&text)),
            (1, Some(vec!["a".into()]))
        );
        text.push('x');
        assert_eq!((scan::functions(&text).len(), scan::includes(&text)), (0, None));
    }
}
