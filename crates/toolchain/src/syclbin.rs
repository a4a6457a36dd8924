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

/// An executable SYCLBIN whose one native image is `ptx`, if the layout has been checked against
/// `release`. Each kernel is its symbol, and the work-group size that it requires or zeros.
pub fn around_ptx(release: &str, ptx: &[u8], kernels: &[(&str, [usize; 3])]) -> Option<Vec<u8>> {
    let image_kind: u64 = match release.rsplit_once('.')?.0 {
        "2025.3" => 6,
        "2026.2" => 7,
        _ => return None,
    };
    let names: String = kernels.iter().map(|(symbol, _)| format!("{symbol}=1|1\n")).collect();
    let sizes: String = (kernels.iter().filter(|(_, size)| size[0] != 0))
        .map(|(symbol, size)| {
            let bytes = size.map(|side| (side as u32).to_le_bytes()).concat();
            format!("{symbol}@reqd_work_group_size={}\n", property(&bytes))
        })
        .collect();
    let global = "[SYCLBIN/global metadata]\nstate=1|2\n";
    let module = format!("[SYCL/kernel names]\n{names}[SYCL/program metadata]\n{sizes}");
    let image = format!(
        "[SYCLBIN/native device code image metadata]\ntarget={}\n",
        property(b"nvptx64-nvidia-cuda")
    );
    let mut metadata = [global, &module, &image].concat().into_bytes();
    let [global, module, image, all] =
        [global.len(), module.len(), image.len(), metadata.len()].map(|len| len as u64);
    metadata.resize(metadata.len().next_multiple_of(8), 0);
    // The driver reads up to a NUL.
    let code = ptx.len() as u64 + 1;

    // Two 32-bit fields share a word.
    let pair = |low: u64, high: u64| low | high << 32;
    let headers = [
        // The file: its magic number and version, one module with no IR and one image, and the tables.
        &[pair(0x5359_4249, 1), pair(1, 0), 1, all, code, 0, global][..],
        // The module, and its image.
        &[global, module, pair(0, 0), pair(1, 0)],
        &[global + module, image, 0, code],
    ]
    .concat();
    let inner = (8 * headers.len() + metadata.len()) as u64 + code;
    let wrapper = [
        // LLVM's offload binary: its header, and one entry with no strings.
        &[pair(u32::from_le_bytes(MAGIC).into(), 1), 72 + inner, 32, 40][..],
        &[image_kind | 8 << 16, 72, 0, 72, inner],
    ]
    .concat();
    let words = wrapper.into_iter().chain(headers).flat_map(u64::to_le_bytes);
    Some(words.chain(metadata).chain(ptx.iter().copied()).chain([0]).collect())
}

/// A property's value: the number of its bits and then `bytes`, six bits to a letter from the lowest on.
fn property(bytes: &[u8]) -> String {
    const LETTERS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let bytes = [&(8 * bytes.len() as u64).to_le_bytes(), bytes].concat();
    let letter = |bit: usize| {
        let both =
            u16::from_le_bytes([bytes[bit / 8], bytes.get(bit / 8 + 1).copied().unwrap_or(0)]);
        char::from(LETTERS[usize::from(both >> (bit % 8) & 63)])
    };
    "2|".chars().chain((0..8 * bytes.len()).step_by(6).map(letter)).collect()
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
    fn properties_are_spelled_as_icpx_spells_them() {
        assert_eq!(property(b"nvptx64-nvidia-cuda"), "2|YCAAAAAAAAgb2BHd4ZDNt4mdpRWah1yY1RWY");
        assert_eq!(
            property(&[64, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]),
            "2|gBAAAAAAAAAQAAAABAAAAEAAAAA"
        );
    }

    #[test]
    fn ptx_is_wrapped_only_for_the_releases_that_were_checked() {
        let wrapped = |release| around_ptx(release, b"ptx", &[("a", [0; 3]), ("b", [4, 1, 1])]);
        for release in ["2025.3.2", "2026.2.1"] {
            let image = wrapped(release).unwrap();
            assert!(is_syclbin(&image) && image.ends_with(b"ptx\0"));
            assert_eq!(image[8..16], image.len().to_le_bytes());
            assert_eq!(listed(&image, "SYCL/kernel names"), ["a", "b"]);
            assert_eq!(listed(&image, "SYCL/program metadata"), ["b@reqd_work_group_size"]);
        }
        assert_eq!(["2025.4.0", "2026.20.1", "libsycl.so.9", ""].map(wrapped), [const { None }; 4]);
    }

    #[test]
    fn a_list_is_read_from_every_module() {
        let image = b"\xff[names]\na=1|1\nb=1|1\n[other]\nc=1|2\n[names]\nd=1|1\n\xff=\ne=1|1\n";
        assert_eq!(listed(image, "names"), ["a", "b", "d"]);
    }
}
