//! The disk cache. With OpenCL C where the device takes it, as that builds fastest.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

fn putting(queue: &Queue, head: &str, cache: &KernelCache) -> SourceBundle {
    let (context, body) = (queue.get_context(), "{ *out = VALUE; }");
    let source = match queue.get_device().get_backend() {
        Backend::OpenCl => context.create_kernel_bundle_from_opencl(&format!(
            "{head}\nkernel void put(global int *out) {body}"
        )),
        _ => context.create_kernel_bundle_from_source(&format!(
            "{PRELUDE}{head}\nKERNEL(1) void put(int *out) {body}"
        )),
    };
    source.unwrap().cache(cache.clone())
}

/// What the kernel `put` writes, and whether it came from the cache.
fn run(source: &SourceBundle) -> (i32, bool) {
    let (queue, bundle) = (Queue::new(), source.build().unwrap());
    let out = buffer![&queue; 0].unwrap();
    launch(&queue, 1, &bundle.get_kernel("put").unwrap(), (&out,)).unwrap();
    (contents(&queue, &out)[0], bundle.is_from_cache())
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn any_change_of_input_rebuilds() {
    let Some(queue) = caching_queue() else { return };
    let root = tempfile::tempdir().unwrap();
    let cache = KernelCache::at(root.path().join("cache"));
    let plain = putting(&queue, "", &cache);
    assert_eq!(
        [1, 2, 1].map(|value| run(&plain.clone().define("VALUE", value))),
        [(1, false), (2, false), (1, true)]
    );
    assert_eq!(
        ["-DVALUE=3", "-DVALUE=4"].map(|option| run(&plain.clone().option(option))),
        [(3, false), (4, false)]
    );

    let including = putting(&queue, "#include \"outer.h\"", &cache);
    let in_memory = |text| run(&including.clone().include("outer.h", text));
    assert_eq!(["#define VALUE 5", "#define VALUE 6"].map(in_memory), [(5, false), (6, false)]);

    let [first, second] = ["first", "second"].map(|name| root.path().join(name));
    fs::create_dir_all(second.join("sub")).unwrap();
    fs::create_dir(&first).unwrap();
    fs::write(second.join("outer.h"), "#include \"sub/middle.h\"").unwrap();
    fs::write(second.join("sub/middle.h"), "#include \"inner.h\"").unwrap();
    let on_disk = including.include_dir(&first).include_dir(&second);
    let with = |path: PathBuf, value: i32| {
        fs::write(path, format!("#define VALUE {value}")).unwrap();
        run(&on_disk)
    };
    assert_eq!(
        [7, 7, 8].map(|value| with(second.join("sub/inner.h"), value)),
        [(7, false), (7, true), (8, false)]
    );
    assert_eq!(with(first.join("outer.h"), 9), (9, false), "a new header that hides the old one");

    let computed =
        putting(&queue, "#define NAME <outer.h>\n#include NAME", &cache).include_dir(first);
    assert_eq!(
        [run(&computed), run(&computed)],
        [(9, false); 2],
        "what a macro includes is not known"
    );
}

#[test]
fn entries_are_private_and_damaged_ones_are_rebuilt() {
    let Some(queue) = caching_queue() else { return };
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("cache");
    let source = putting(&queue, "#define VALUE 1", &KernelCache::at(&folder));
    run(&source);
    let [entry] = &files(&folder)[..] else { panic!("one build, one file") };
    assert_eq!(
        [&folder, entry].map(|path| path.metadata().unwrap().permissions().mode() & 0o777),
        [0o700, 0o600]
    );
    let whole = fs::read(entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&[][..], &whole[..whole.len() - 1], &flipped] {
        fs::write(entry, damaged).unwrap();
        assert_eq!([run(&source), run(&source)], [(1, false), (1, true)]);
    }
    fs::set_permissions(entry, Permissions::from_mode(0o666)).unwrap();
    assert_eq!(run(&source), (1, false), "anyone could have written it");
}

#[test]
fn a_disabled_or_unwritable_cache_only_rebuilds() {
    let Some(queue) = caching_queue() else { return };
    let file = tempfile::NamedTempFile::new().unwrap();
    // Not even root can write to these.
    for cache in [
        KernelCache::disabled(),
        KernelCache::at("/proc/self"),
        KernelCache::at(file.path().join("below")),
    ] {
        let source = putting(&queue, "#define VALUE 1", &cache);
        assert_eq!([run(&source), run(&source)], [(1, false); 2]);
    }
}

#[test]
fn the_cap_evicts_the_least_recently_used_and_clear_spares_other_files() -> Result<()> {
    let Some(queue) = caching_queue() else { return Ok(()) };
    let root = tempfile::tempdir().unwrap();
    let hit =
        |cache: &KernelCache, value: i32| run(&putting(&queue, "", cache).define("VALUE", value)).1;
    let cache = KernelCache::at(root.path());
    hit(&cache, 1);
    let cache = cache.with_limit(files(root.path())[0].metadata().unwrap().len() * 5 / 2);
    assert_eq!([2, 1, 3, 1, 2].map(|value| hit(&cache, value)), [false, true, false, true, false]);
    assert_eq!(files(root.path()).len(), 2);
    fs::write(root.path().join("notes.kernels"), "mine").unwrap();
    cache.clear()?;
    assert_eq!(files(root.path()), [root.path().join("notes.kernels")]);
    KernelCache::at(root.path().join("absent")).clear()
}

#[test]
fn processes_share_the_cache_that_the_environment_names() {
    let text = "KERNEL(1) void put(int *out) { *out = 11; }";
    if let Ok(warm) = std::env::var("WARM") {
        let (value, hit) = run(&Queue::new()
            .get_context()
            .create_kernel_bundle_from_source(&format!("{PRELUDE}{text}"))
            .unwrap());
        assert_eq!(value, 11);
        return assert!(hit || warm == "no" || caching_queue().is_none());
    }
    let root = tempfile::tempdir().unwrap();
    let child = |warm| {
        let mut command = rerun();
        command.env("WARM", warm).env("XDG_CACHE_HOME", root.path()).env_remove("ONEAPI_RS_CACHE");
        for variable in ["SYCL_CACHE_PERSISTENT", "SYCL_CACHE_DIR", "SYCL_CACHE_MAX_SIZE"] {
            command.env_remove(variable);
        }
        command
    };
    assert_clean(&child("no").env("ONEAPI_RS_CACHE", "off").output().unwrap());
    assert_eq!(files(root.path()), [] as [PathBuf; 0]);
    std::thread::scope(|scope| {
        for mut command in ["no"; 3].map(child) {
            scope.spawn(move || assert_clean(&command.output().unwrap()));
        }
    });
    // Our entry, or the folder of the runtime's own.
    let [stored] = &files(&root.path().join("oneapi-rs"))[..] else {
        panic!("one source, one entry")
    };
    assert!(stored.is_file() || !files(stored).is_empty());
    assert_clean(
        &child("yes")
            .env("XDG_CACHE_HOME", "/proc")
            .env("ONEAPI_RS_CACHE", root.path().join("oneapi-rs"))
            .output()
            .unwrap(),
    );
}

#[test]
fn the_default_can_be_set_in_code() {
    isolated(
        |child| child.env("ONEAPI_RS_CACHE", "/from/the/environment"),
        || {
            assert_eq!(KernelCache::default().folder(), Some(Path::new("/from/the/environment")));
            KernelCache::set_default(KernelCache::disabled());
            assert_eq!(KernelCache::default().folder(), None);
        },
    );
}

#[test]
fn kernels_with_device_globals_are_not_reloaded() -> Result<()> {
    let root = tempfile::tempdir().unwrap();
    for (linkage, value) in [("", ""), ("static", ""), ("static", "{0}")] {
        let text = format!(
            "{PRELUDE}#include <sycl/ext/oneapi/device_global/device_global.hpp>
            {linkage} sycl::ext::oneapi::experimental::device_global<int> state{value};
            KERNEL(1) void put(int *out) {{ *out = state.get() += 12; }}"
        );
        let source = Queue::new().get_context().create_kernel_bundle_from_source(&text)?;
        let source = source.option("-std=c++20").cache(KernelCache::at(root.path()));
        if is_pocl(&Queue::new()) {
            let (queue, put) = (Queue::new(), source.build()?.get_kernel("put")?);
            assert_error!(launch(&queue, 1, &put, (&buffer![&queue; 0]?,)), Unsupported);
            continue;
        }
        assert_eq!([run(&source), run(&source)], [(12, false); 2]);
    }
    Ok(())
}

#[test]
fn a_reloaded_kernel_keeps_its_required_size_and_runs_on_every_kind_of_queue() -> Result<()> {
    let Some(first) = caching_queue() else { return Ok(()) };
    let text = "KERNEL(2) [[sycl::reqd_work_group_size(2, 4)]] void shaped(int *out) {
            out[ITEM(2).get_global_linear_id()] += ITEM(2).get_local_linear_id();
        }";
    let root = tempfile::tempdir().unwrap();
    let source =
        first.get_context().create_kernel_bundle_from_source(&format!("{PRELUDE}{text}"))?;
    let source = source.cache(KernelCache::at(root.path()));
    let bundles = [source.build()?, source.build()?];
    assert_eq!(bundles.each_ref().map(KernelBundle::is_from_cache), [false, true]);
    let kernel = bundles[1].get_kernel("shaped")?;
    let mut out = buffer![&first; 0; 16]?;
    assert_error!(
        launch(&first, NdRange::new([4, 4], [4, 4]), &kernel, (&out,)),
        InvalidRange,
        "[2, 4]"
    );
    for queue in [
        first.clone(),
        Queue::builder().out_of_order().build()?,
        Queue::builder().profiling().build()?,
    ] {
        launch(&queue, [4, 4], &kernel, (&mut out,))?;
    }
    let graph = Graph::record(&first, |recorder| {
        // SAFETY: there is one element for each work-item.
        (0..2).try_for_each(|_| unsafe { recorder.launch([4, 4], &kernel, (&mut out,)) })
    })?;
    (0..2).try_for_each(|_| first.replay(&graph, &mut out).map(drop))?;
    assert_eq!(contents(&first, &out), Vec::from_iter((0..16).map(|i| i % 8 * 7)));
    Ok(())
}

#[test]
fn the_working_directory_neither_hides_a_files_header_nor_leaves_a_stale_entry() {
    isolated(
        |child| child,
        || {
            let Some(queue) = opencl_queue() else { return };
            let root = tempfile::tempdir().unwrap();
            let [one, two, empty] = ["1", "2", "empty"].map(|name| root.path().join(name));
            for (folder, value) in [(&one, 1), (&two, 2)] {
                fs::create_dir(folder).unwrap();
                fs::write(folder.join("value.h"), format!("#define VALUE {value}")).unwrap();
            }
            fs::create_dir(&empty).unwrap();
            let (file, cache) = (one.join("put.cl"), KernelCache::at(root.path().join("cache")));
            fs::write(
                &file,
                "#include \"value.h\"\nkernel void put(global int *out) { *out = VALUE; }",
            )
            .unwrap();
            let from_file = queue
                .get_context()
                .create_kernel_bundle_from_file(file)
                .unwrap()
                .cache(cache.clone());
            let from_text =
                putting(&queue, "#include \"value.h\"", &cache).include_dir(&one).include_dir(&two);
            for folder in [empty, two] {
                std::env::set_current_dir(folder).unwrap();
                assert_eq!(run(&from_file).0, 1);
                assert_eq!(run(&from_text), run(&from_text.clone().cache(KernelCache::disabled())));
            }
        },
    );
}

/// Only with the CUDA adapter do programs come to share an address.
#[test]
fn a_device_global_works_after_other_programs_were_dropped() {
    if Device::select("").unwrap().get_backend() != Backend::Cuda {
        return;
    }
    isolated(
        |child| child.env("MALLOC_ARENA_MAX", "1"),
        || {
            let context = Queue::new().get_context();
            let source = |text: &str| {
                let source = context.create_kernel_bundle_from_source(&format!("{PRELUDE}{text}"));
                source.unwrap().cache(KernelCache::disabled())
            };
            let plain = source("KERNEL(1) void put(int *out) { *out = 1; }");
            let global = source(
                "#include <sycl/ext/oneapi/device_global/device_global.hpp>
                sycl::ext::oneapi::experimental::device_global<int> state;
                KERNEL(1) void put(int *out) { *out = state.get() += 12; }",
            );
            for _ in 0..2 {
                drop([(); 8].map(|()| plain.build().unwrap()));
                let all = [(); 8].map(|()| global.build().unwrap());
                for bundle in all {
                    let (queue, kernel) = (Queue::new(), bundle.get_kernel("put").unwrap());
                    let out = buffer![&queue; 0].unwrap();
                    launch(&queue, 1, &kernel, (&out,)).unwrap();
                    assert_eq!(contents(&queue, &out), [12]);
                }
            }
        },
    );
}

/// A limit on the size of files cuts the write short: by a signal, or if that is ignored, by an error.
#[test]
fn a_cache_that_is_full_read_only_or_killed_mid_write_only_rebuilds() {
    use std::os::unix::process::ExitStatusExt;
    // PoCL's compiler ends the process if it cannot write its own files.
    let Some(queue) = opencl_queue().filter(|queue| !is_pocl(queue)) else { return };
    let source = || putting(&queue, "#define VALUE 5", &KernelCache::default());
    if let Ok(fault) = std::env::var("FAULT") {
        // SAFETY: these calls have no preconditions.
        unsafe {
            libc::signal(
                libc::SIGXFSZ,
                if fault == "killed" { libc::SIG_DFL } else { libc::SIG_IGN },
            );
            if fault == "read-only" {
                // Root can write anywhere. The driver is loaded first, while its folder can be read.
                run(&source().cache(KernelCache::disabled()));
                libc::seteuid(65534);
            } else {
                set_limit(libc::RLIMIT_FSIZE, 1000);
            }
        }
        return assert_eq!([run(&source()), run(&source())], [(5, false); 2]);
    }
    if is_child() {
        return assert_eq!([run(&source()), run(&source())], [(5, false), (5, true)]);
    }
    for (fault, mode, left) in
        [("full", 0o700, &[][..]), ("read-only", 0o555, &[]), ("killed", 0o700, &[1000])]
    {
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(mode)).unwrap();
        let output =
            rerun().env("ONEAPI_RS_CACHE", folder.path()).env("FAULT", fault).output().unwrap();
        match fault {
            "killed" => assert_eq!(output.status.signal(), Some(libc::SIGXFSZ)),
            _ => assert_clean(&output),
        }
        let sizes: Vec<_> =
            files(folder.path()).iter().map(|file| file.metadata().unwrap().len()).collect();
        assert_eq!(sizes, left, "{fault}");
        fs::set_permissions(&folder, Permissions::from_mode(0o700)).unwrap();
        assert_clean(&rerun().env("ONEAPI_RS_CACHE", folder.path()).output().unwrap());
    }
}

#[test]
fn a_cache_that_root_has_filled_serves_another_user_who_can_only_read_it() {
    // SAFETY: the call has no preconditions.
    let is_root = unsafe { libc::geteuid() } == 0;
    // PoCL needs a cache of its own that it can write.
    let Some(queue) = opencl_queue().filter(|queue| is_root && !is_pocl(queue)) else { return };
    let folder = tempfile::tempdir().unwrap();
    isolated(
        |child| child,
        || {
            let source = putting(&queue, "#define VALUE 5", &KernelCache::at(folder.path()));
            // This also loads the driver, which may lie where only root can look.
            assert_eq!([run(&source), run(&source)], [(5, false), (5, true)]);
            let [entry] = &files(folder.path())[..] else { panic!("there must be one entry") };
            fs::set_permissions(entry, Permissions::from_mode(0o444)).unwrap();
            fs::set_permissions(&folder, Permissions::from_mode(0o555)).unwrap();
            // SAFETY: the call has no preconditions, and this process runs no other test.
            let become_user = |user| assert_eq!(unsafe { libc::seteuid(user) }, 0);
            become_user(65_534);
            assert_eq!(run(&source), (5, true));
            become_user(0);
            // Any other user's entry could hold any code.
            std::os::unix::fs::chown(entry, Some(65_533), None).unwrap();
            assert_eq!(run(&source), (5, false));
        },
    );
}
