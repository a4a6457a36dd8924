//! The ways to give SYCL source.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::fs;

fn source(text: &str) -> Result<SourceBundle> {
    Queue::new().get_context().create_kernel_bundle_from_source(&format!("{PRELUDE}{text}"))
}

/// What a kernel with one pointer parameter writes.
fn written<T: Pod>(bundle: &KernelBundle, name: &str) -> Result<T> {
    let queue = Queue::new();
    let out = buffer![&queue; T::zeroed()]?;
    launch(&queue, 1, &bundle.get_kernel(name)?, (&out,))?;
    Ok(contents(&queue, &out)[0])
}

#[test]
fn a_file_saved_on_windows_builds_with_its_options_and_headers() -> Result<()> {
    let root = tempfile::Builder::new().prefix("my kernels é ").tempdir().unwrap();
    let (file, folder) = (root.path().join("main file.cpp"), root.path().join("more headers"));
    let text = format!(
        "\u{feff}#warning größe\n#include \"beside.h\" // naïve\n#include <far.h>\n#include \"memory.h\"\n{PRELUDE}\
         KERNEL(1) void sum(int *out) {{ *out = beside + far + memory + DEFINED + OPTION; }} // no line end"
    );
    fs::create_dir(&folder).unwrap();
    fs::write(&file, text.replace('\n', "\r\n")).unwrap();
    fs::write(root.path().join("beside.h"), b"// Latin-1: \xe9\nconstexpr int beside = 1;")
        .unwrap();
    fs::write(folder.join("far.h"), "\u{feff}constexpr int far = 20;").unwrap();

    let source = Queue::new().get_context().create_kernel_bundle_from_file(&file)?;
    let source =
        source.include_dir(folder).include("memory.h", "\u{feff}constexpr int memory = 300;");
    let bundle = source
        .define("DEFINED", 0)
        .define("DEFINED", "(2 * 2000)")
        .option("-DOPTION=50000")
        .option("-O3")
        .build()?;
    assert_eq!(written::<i32>(&bundle, "sum")?, 54_321);
    assert!(bundle.log().contains("main file.cpp:1:5: warning: größe"), "{}", bundle.log());
    assert!(!bundle.log().contains("error"), "{}", bundle.log());
    Ok(())
}

#[test]
fn templates_namespaces_and_macro_made_kernels_are_all_described() -> Result<()> {
    let text = r#"
        #define PLAIN SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::nd_range_kernel<1>))
        #define MAKE(T) KERNEL(1) void make_##T(T *out) { *out = sizeof(T); }
        MAKE(short)
        void helper(int &x) { x = 1; }
        void helper(float &x) { x = 2; }
        #if 0
        KERNEL(1) void absent(int *out) {}
        #endif
        template <class T, int N> PLAIN void constant(T *out) { *out = N; }
        namespace ns { PLAIN void nested(float *out) { helper(*out); } }
        namespace { PLAIN void mangled(int *out) { helper(*out); } }
        #define size 16
        #define type float
        #define get(x) x"#;
    let bundle = source(text)?
        .instantiate("constant<unsigned, 9>")
        .option("-Wall")
        .option("-Werror")
        .build()?;
    let names: Vec<_> = bundle.kernels().iter().map(Kernel::name).collect();
    assert_eq!(names, ["constant<unsigned, 9>", "make_short", "mangled", "ns::nested"]);
    assert_eq!(written::<u32>(&bundle, "constant<unsigned, 9>")?, 9);
    assert_eq!(written::<i16>(&bundle, "make_short")?, 2);
    assert_eq!(written::<i32>(&bundle, "mangled")?, 1);
    assert_eq!(written::<f32>(&bundle, "ns::nested")?, 2.0);
    for name in names {
        assert_eq!(bundle.get_kernel(name)?.signature().dimensions(), Some(1), "{name}");
        assert_error!(written::<i64>(&bundle, name), InvalidArgument, "got a buffer of i64");
    }
    Ok(())
}

#[test]
fn a_very_long_expression_builds() -> Result<()> {
    let text = format!(
        "KERNEL(1) void long_sum(int *out) {{ int x = *out + 1; *out = x{}; }}",
        " + x".repeat(19_999)
    );
    assert_eq!(written::<i32>(&source(&text)?.build()?, "long_sum")?, 20_000);
    Ok(())
}

#[test]
fn group_local_memory_works_or_names_the_alternative() -> Result<()> {
    let text = r#"
        #include <sycl/ext/oneapi/group_local_memory.hpp>
        #include <sycl/nd_item.hpp>
        KERNEL(1) void scratch(int *out) {
            auto cell = sycl::ext::oneapi::group_local_memory_for_overwrite<int>(ITEM(1).get_group());
            *cell = 3;
            *out = *cell;
        }"#;
    match source(text)?.build() {
        Ok(bundle) => assert_eq!(written::<i32>(&bundle, "scratch")?, 3),
        refused => assert_error!(refused, Unsupported, "work_group_static"),
    }
    Ok(())
}

#[test]
fn bad_sources_get_clear_errors() -> Result<()> {
    let context = Queue::new().get_context();
    assert_error!(
        context.create_kernel_bundle_from_file("no such.cpp"),
        InvalidArgument,
        "no such.cpp"
    );
    assert_error!(source("")?.define("A B", 1).build(), InvalidArgument, "`A B`");
    assert_error!(source("")?.define("A", "1\n2").build(), InvalidArgument, "one line");
    assert_error!(source("")?.include("a.h", "\0").build(), InvalidArgument, "NUL");
    assert_error!(source("")?.instantiate("missing<int>").build(), Build, "missing");
    assert_error!(source("")?.option("--no-such-option").build(), Build, "--no-such-option");
    assert_error!(source("#include <no_such_standard_header>")?.build(), Build, "Install g++");
    assert_error!(
        context.create_kernel_bundle_from_source("")?.build()?.get_kernel("a"),
        UnknownKernel,
        "has none"
    );
    Ok(())
}

#[test]
fn a_source_with_only_lambdas_is_refused_with_what_to_do() {
    let text = "#include <sycl/sycl.hpp>
        void twice(sycl::queue &queue, float *x) { queue.parallel_for(8, [=](auto i) { x[i] *= 2; }); }";
    let built = Queue::new().get_context().create_kernel_bundle_from_source(text).unwrap().build();
    assert_error!(built, InvalidArgument, "`parallel_for`", "lambda", "oneapi_rs_build::Functions");
}

#[test]
fn a_kernel_that_the_runtime_leaves_out_is_unsupported() -> Result<()> {
    let text = "KERNEL(1) [[sycl::reqd_sub_group_size(5000)]] void odd(int *x) { *x = 1; }\nvoid helper() {}";
    let bundle = build(&Queue::new(), text)?;
    assert_error!(bundle.get_kernel("odd"), Unsupported, "`odd`", "sub-group size");
    assert_error!(bundle.get_kernel("helper"), UnknownKernel);
    Ok(())
}

#[test]
fn a_kernel_may_use_bfloat16() -> Result<()> {
    let text = "#include <sycl/ext/oneapi/bfloat16.hpp>
        KERNEL(1) void cut(float *x) { *x = sycl::ext::oneapi::bfloat16(*x); }";
    let queue = Queue::new();
    let x = buffer![&queue; 257.25_f32]?;
    launch(&queue, 1, &build(&queue, text)?.get_kernel("cut")?, (&x,))?;
    assert_eq!(contents(&queue, &x), [258.0]);
    Ok(())
}
