//! Writes the tests of `differential/`: random kernel bodies, each once for the device and once
//! for rustc. A body depends on its number alone, so a failure can be built again by itself.

mod body;
mod compound;
mod expression;
mod groups;
mod statement;

use body::{Body, INTEGERS, Part};
use std::{env, fs, path::Path};

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).map_or(default, |text| text.parse().expect(name))
}

fn test(number: u64) -> String {
    let mut body = Body::new(number);
    let statements = body.whole();
    let (part, cut, on_host) = match body.part {
        Part::Row => ("Row", "rows_mut(captures.width)", "z"),
        Part::Column => ("Column", "columns_mut(captures.len)", "Column::from_mut_slice(z)"),
        Part::Atomic(_) => ("Whole", "atomic()", "Atomic::from_mut_slice(z)"),
    };
    let grid = if body.grid { "index [r, c] in captures.grid()," } else { "" };
    let bindings = format!("index i, {grid} y in y, &x in x, z in z.{cut}");
    let statements =
        if body.grid { statements } else { format!("let [r, c] = [i, 0_usize]; {statements}") };
    let (call, text, result, fold) = if body.rng.u8(..5) == 0 {
        let result = body.pick(&INTEGERS);
        let (operator, fold) = body.pick(&[
            ("Sum", "0, |a, b| a + b"),
            ("Min", "R::MAX, Ord::min"),
            ("Max", "R::MIN, Ord::max"),
        ]);
        let text = format!("{{ {statements} {} }}", body.value(result, 2));
        let call = format!("reduce!(queue, {operator}, ({bindings}) {text})?.wait()");
        (call, text, result, fold)
    } else {
        let text = format!("{{ {statements} }}");
        let call = format!("each!(queue, ({bindings}) {text})?.wait()");
        (call, text, "()", "(), |(), ()| ()")
    };
    let Body { written, zipped, table, captures, loops_long, functions, .. } = body;
    let shown = format!("{functions} ({bindings}) {text}");
    let captures = declared(&captures);
    format!(
        "#[test]
        fn body_{number}() {{
            {functions}
            type R = {result};
            Case::<{written}, {zipped}, {table}, R> {{
                number: {number},
                text: {shown:?},
                part: Part::{part},
                loops_long: {loops_long},
                device: |queue, y, x, z, table, captures| {{ {captures} {call} }},
                host: |i, y, x, z, table, captures| {{ let (z, [r, c]) = ({on_host}, captures.position(i)); {captures} {text} }},
                fold: ({fold}),
            }}
            .check();
        }}\n"
    )
}

fn group_test(number: u64) -> String {
    let mut body = Body::new(!number);
    // An extra item's row would be empty, and most changes of it would fault.
    body.part = Part::Atomic("fetch_add");
    let (size, index, own_group) = match body.grid {
        true => (
            body.pick(&["[2, 3]", "[4, 8]", "[1, 16]"]),
            "index [r, c] in captures.grid(),",
            "g.index()[1]",
        ),
        false => (body.pick(&["1", "5", "16", "32", "48"]), "", "g.index()"),
    };
    let position = if body.grid { "" } else { "let [r, c] = [i, 0_usize];" };
    let text = format!("{{ {position} let own_group = {own_group}; {} }}", body.together(2, false));
    let bindings = format!("index i, {index} group g of {size}, y in y, &x in x, z in z.atomic()");
    let Body { written, zipped, table, captures, functions, .. } = body;
    let (shown, captures) = (format!("{functions} ({bindings}) {text}"), declared(&captures));
    format!(
        "#[test]
        fn group_body_{number}() {{
            {functions}
            GroupCase::<{written}, {zipped}, {table}, _> {{
                number: {number},
                text: {shown:?},
                size: {size},
                device: |queue, y, x, z, table, captures| {{ {captures} each!(queue, ({bindings}) {text})?.wait() }},
                host: |g, (i, [r, c]), y, x, z, table, captures| {{ let z = Atomic::from_mut_slice(z); {captures} {text} }},
            }}
            .check();
        }}\n"
    )
}

fn declared(captures: &[body::Type]) -> String {
    let declare = |(index, ty)| format!("let c{index}: {ty} = captures.get({index}); ");
    captures.iter().enumerate().map(declare).collect()
}

fn main() {
    println!("cargo::rustc-check-cfg=cfg(refused)");
    let (first, count) = (setting("DIFFERENTIAL_FIRST", 0), setting("DIFFERENTIAL_BODIES", 96));
    let groups = (first..first + setting("DIFFERENTIAL_GROUPS", 32)).map(group_test);
    let tests: String = (first..first + count).map(test).chain(groups).collect();
    fs::write(Path::new(&env::var("OUT_DIR").unwrap()).join("bodies.rs"), tests).unwrap();
}
