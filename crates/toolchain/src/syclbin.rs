//! Kernels compiled for NVIDIA GPUs, as a build script writes them and a program reads them.

/// What a SYCLBIN file starts with.
const MAGIC: [u8; 4] = [0x10, 0xff, 0x10, 0xad];
/// The longest line that describes a member of an archive, without its end.
const MAX_LINE_BYTES: usize = 4096;

/// An NVIDIA architecture, such as `sm_90` or `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Architecture {
    capability: (u32, u32),
    /// `a` ties the code to one compute capability, and `f` to its major version.
    suffix: Option<char>,
}

impl Architecture {
    /// Reads `sm_90`.
    pub fn parse(name: &str) -> Option<Self> {
        let suffix = name.chars().last().filter(|last| ['a', 'f'].contains(last));
        let digits = name[..name.len() - usize::from(suffix.is_some())].strip_prefix("sm_")?;
        let number = decimal::<u32>(digits)?;
        Some(Self { capability: (number / 10, number % 10), suffix })
    }

    /// Whether a GPU of this compute capability runs the code. For a later one than was asked for,
    /// the driver translates the PTX that a SYCLBIN also holds.
    pub fn runs_on(self, capability: (u32, u32)) -> bool {
        match self.suffix {
            Some('a') => capability == self.capability,
            Some(_) => capability >= self.capability && capability.0 == self.capability.0,
            None => capability >= self.capability,
        }
    }
}

impl std::fmt::Display for Architecture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (major, minor) = self.capability;
        write!(f, "sm_{}{}", 10 * major + minor, String::from_iter(self.suffix))
    }
}

/// The kernels of one file, for one architecture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Syclbin<'a> {
    /// What they were compiled for.
    pub architecture: Architecture,
    /// The only release that can load them, as [`of_runtime`](crate::release::of_runtime) names it.
    pub release: &'a str,
    /// What `icpx` wrote.
    pub bytes: &'a [u8],
}

impl<'a> Syclbin<'a> {
    /// Appends a line that describes this one to `archive`, and then its bytes.
    pub fn append_to(&self, archive: &mut Vec<u8>) {
        let Self { architecture, release, bytes } = self;
        archive.extend(format!("{architecture} {} {release}\n", bytes.len()).bytes());
        archive.extend(*bytes);
    }

    /// All that were appended to `archive`, up to the first that is damaged.
    pub fn all_in(mut archive: &'a [u8]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let end = archive.iter().take(MAX_LINE_BYTES + 1).position(|byte| *byte == b'\n')?;
            let (line, rest) = archive.split_at(end);
            let (architecture, line) = std::str::from_utf8(line).ok()?.split_once(' ')?;
            let (len, release) = line.split_once(' ')?;
            let architecture = Architecture::parse(architecture)?;
            let bytes;
            (bytes, archive) = rest[1..].split_at_checked(decimal(len)?)?;
            Some(Self { architecture, release, bytes })
        })
    }
}

/// Unlike `parse`, it takes no sign and no leading zero.
fn decimal<T: std::str::FromStr + ToString>(digits: &str) -> Option<T> {
    digits.parse().ok().filter(|number: &T| number.to_string() == digits)
}

/// Whether `image` is a SYCLBIN file.
pub(crate) fn is_syclbin(image: &[u8]) -> bool {
    image.starts_with(&MAGIC)
}

/// The names in the lists called `list`. The code is compressed, but its metadata is plain text: a
/// line `[list]`, and then lines `name=value`.
pub fn listed<'a>(image: &'a [u8], list: &str) -> Vec<&'a str> {
    let heading = format!("[{list}]");
    let (mut names, mut inside) = (Vec::new(), false);
    for line in image.split(|byte| *byte == b'\n') {
        let name = std::str::from_utf8(line).ok().and_then(|line| Some(line.split_once('=')?.0));
        match name {
            Some(name) if inside => names.push(name),
            _ => inside = line.ends_with(heading.as_bytes()),
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_runs_on_later_gpus_unless_its_suffix_ties_it() {
        let gpus = [(8, 9), (9, 0), (10, 0), (10, 3), (12, 0)];
        for (name, expected) in [
            ("sm_9", &gpus[..]),
            ("sm_90", &gpus[1..]),
            ("sm_90a", &gpus[1..2]),
            ("sm_100f", &gpus[2..4]),
            ("sm_120", &gpus[4..]),
        ] {
            let architecture = Architecture::parse(name).unwrap();
            assert_eq!(architecture.to_string(), name);
            let running: Vec<_> =
                gpus.into_iter().filter(|gpu| architecture.runs_on(*gpu)).collect();
            assert_eq!(running, expected, "{name}");
        }
        for name in ["", "a", "90", "sm_", "sm_9.0", "sm_+90", "sm_90b", "compute_90", "sm_90é"] {
            assert_eq!(Architecture::parse(name), None, "{name}");
        }
    }

    #[test]
    fn an_archive_gives_back_what_was_appended() {
        let all = [("sm_80", &b"\n1 2\n"[..]), ("sm_90a", b"\xff")].map(|(name, bytes)| Syclbin {
            architecture: Architecture::parse(name).unwrap(),
            release: "2025.3.2",
            bytes,
        });
        let mut archive = Vec::new();
        all.iter().for_each(|syclbin| syclbin.append_to(&mut archive));
        assert_eq!(Syclbin::all_in(&archive).collect::<Vec<_>>(), all);
    }

    #[test]
    fn a_list_is_read_from_every_module() {
        let image = b"\xff[names]\na=1|1\nb=1|1\n[other]\nc=1|2\n[names]\nd=1|1\n\xff=\ne=1|1\n";
        assert_eq!(listed(image, "names"), ["a", "b", "d"]);
    }
}
