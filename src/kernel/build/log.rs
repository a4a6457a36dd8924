//! Makes the log of SYCL's run-time compiler speak of the user's source.

/// For CUDA, the compiler asks a driver about a made-up `a.cpp`, and logs the complaints. The option is
/// one of ours.
const NOISE: [&str; 3] = [
    "no such file or directory: 'a.cpp'",
    "error: no input files",
    "option '-fno-sycl-device-lib=",
];

/// `log` without noise, and with the places that the `#line` directives in `text` give. The
/// compiler ignores those, and names a file of its own such as `rtc_3.cpp`.
pub(super) fn tidied(log: &str, text: &str) -> String {
    let lines = log.split_inclusive('\n');
    let lines = lines.filter(|line| {
        !line.starts_with("NOTE:") && !NOISE.iter().any(|noise| line.contains(noise))
    });
    let text = text.replace("\r\n", "\n");
    let directives: Vec<_> = (1..)
        .zip(text.split(['\n', '\r']))
        .filter_map(|(number, line)| {
            Some((number, line.strip_prefix("#line 1 \"")?.strip_suffix('"')?))
        })
        .collect();
    lines.map(|line| relocated(line, &directives).unwrap_or_else(|| line.to_owned())).collect()
}

fn relocated(line: &str, directives: &[(usize, &str)]) -> Option<String> {
    let (before, after) = line.split_once(".cpp:")?;
    let path = before.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix("rtc_")?;
    let lead = Some("In file included from ").filter(|lead| path.contains(lead)).unwrap_or("");
    let (number, rest) = after.split_once(':')?;
    let number: usize = number.parse().ok()?;
    let (start, file) = directives.iter().rfind(|(start, _)| *start < number)?;
    Some(format!("{lead}{file}:{}:{rest}", number - start))
}

/// The log of a failed build, with what to do if a standard header or a library is missing. `libraries`
/// tells why some were left out.
pub(super) fn with_advice(mut log: String, libraries: Option<&str>) -> String {
    if log.contains(".bc: error: Could not open input file") {
        log += "\nThat file comes with the compiler: conda-forge's dpcpp_impl_linux-64.";
    }
    if let Some(advice) =
        libraries.filter(|_| ["unresolved", "undefined"].iter().any(|word| log.contains(word)))
    {
        log = format!("{log}\n{advice}");
    }
    let missing =
        log.split_once("' file not found").and_then(|(before, _)| before.rsplit('\'').next());
    if missing
        .is_some_and(|header| !header.contains('.') || ["features.h", "stdlib.h"].contains(&header))
    {
        log += "\nCompiling SYCL source needs the C and C++ standard headers. Install g++, \
                or name their folders with `-isystem` options.";
    }
    log
}

#[cfg(test)]
#[test]
fn a_log_loses_its_noise_and_names_the_users_lines() {
    let log = "error: no such file or directory: 'a.cpp'\nrtc_3.cpp:5:2: warning: unused\n";
    assert_eq!(tidied(log, "\n#line 1 \"mine.cpp\"\n"), "mine.cpp:3:2: warning: unused\n");
}
