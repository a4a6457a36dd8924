//! The folder of built kernels. It stores bytes under keys, and knows nothing of their meaning.

use crate::error::error;
use crate::sync::lock;
use crate::{Result, sys};
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{SystemTime, UNIX_EPOCH};
use xxhash_rust::xxh3::Xxh3;

const DEFAULT_LIMIT: u64 = 256 << 20;
/// Of one file, however high the limit of the cache, since it is read into memory whole.
const MAX_FILE_BYTES: u64 = 1 << 30;
/// Follows the 32 digits of the key in the name of every file that is ours.
const SUFFIX: &str = ".kernels";
/// The subfolder for the SYCL runtime's own cache.
const RUNTIME_FOLDER: &str = "sycl-runtime-cache";

static DEFAULT: Mutex<Option<KernelCache>> = Mutex::new(None);

/// Where built kernels are kept between runs.
///
/// The default is `$XDG_CACHE_HOME/oneapi-rs` (under `~/.cache` if that is unset). The variable
/// `ONEAPI_RS_CACHE` names another folder, or is `off`. A cache that cannot be read or written
/// only makes builds slower. Any number of processes can share one.
///
/// A cache that was filled beforehand may be read-only. Its entries must belong to the user, to root or to the
/// owner of the program's file. They are written for their owner alone, so give others the right to read them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelCache {
    folder: Option<PathBuf>,
    limit: u64,
}

/// What [`KernelCache::set_default`] set, or else what the environment asks for.
impl Default for KernelCache {
    fn default() -> Self {
        let variable =
            |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        lock(&DEFAULT).clone().unwrap_or_else(|| match variable("ONEAPI_RS_CACHE") {
            Some(value) if value == Path::new("off") => Self::disabled(),
            Some(folder) => Self::at(folder),
            None => {
                let base = variable("XDG_CACHE_HOME").filter(|base| base.is_absolute());
                let base = base.or_else(|| Some(variable("HOME")?.join(".cache")));
                base.map_or_else(Self::disabled, |base| Self::at(base.join("oneapi-rs")))
            }
        })
    }
}

impl KernelCache {
    /// A cache in `folder`, which is made when it is first needed.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), limit: DEFAULT_LIMIT }
    }

    /// A cache that keeps nothing.
    pub fn disabled() -> Self {
        Self { folder: None, limit: DEFAULT_LIMIT }
    }

    /// Caps the size, which is 256 MiB otherwise. The entries used longest ago make room.
    #[must_use]
    pub fn with_limit(self, bytes: u64) -> Self {
        Self { limit: bytes, ..self }
    }

    /// Makes `cache` the default for this process. Where the runtime's own cache has to serve, that takes
    /// effect only if done before the first device is looked for.
    pub fn set_default(cache: KernelCache) {
        *lock(&DEFAULT) = Some(cache);
    }

    /// The folder, unless the cache is disabled.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Deletes every entry, and nothing else that is in the folder.
    ///
    /// # Errors
    /// [`Runtime`](crate::Error::Runtime) if an entry cannot be deleted.
    pub fn clear(&self) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let cleared =
            shrink(folder, 0).and_then(|()| fs::remove_dir_all(folder.join(RUNTIME_FOLDER)));
        unless_gone(cleared).map_err(|cause| {
            error!(Runtime, "cannot clear the kernel cache in {}: {cause}", folder.display())
        })
    }

    /// The bytes stored under `key`, if they are whole and nobody else could have written them.
    pub(crate) fn get(&self, key: u128) -> Option<Vec<u8>> {
        // Without blocking, in case something other than a file has the name.
        let file = OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NONBLOCK)
            .open(self.path(key)?)
            .ok()?;
        let metadata = file.metadata().ok()?;
        // An entry is machine code that will run in this process.
        if !metadata.is_file() || !is_trusted(&metadata) || !self.admits(metadata.len()) {
            return None;
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(metadata.len() as usize).ok()?;
        // The file may have grown since it was measured.
        (&file).take(metadata.len()).read_to_end(&mut bytes).ok()?;
        let contents = unseal(key, bytes)?;
        _ = file.set_modified(SystemTime::now());
        Some(contents)
    }

    /// Stores `bytes` under `key`, if it can. A reader sees all of them or none.
    pub(crate) fn put(&self, key: u128, bytes: &[u8]) {
        let (Some(folder), Some(path)) = (&self.folder, self.path(key)) else { return };
        if !self.admits(bytes.len() as u64 + 16) {
            return;
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let draft = folder.join(format!("{key:032x}{SUFFIX}.{}.{now}", std::process::id()));
        let write = |mut file: File| {
            file.write_all(bytes)?;
            file.write_all(&checksum(key, bytes))?;
            file.set_modified(SystemTime::now())?;
            fs::rename(&draft, path)
        };
        _ = make_private(folder);
        if OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(&draft)
            .and_then(write)
            .is_err()
        {
            _ = fs::remove_file(draft);
        }
        _ = shrink(folder, self.limit);
    }

    pub(crate) fn admits(&self, file_bytes: u64) -> bool {
        file_bytes <= self.limit.min(MAX_FILE_BYTES)
    }

    pub(crate) fn path(&self, key: u128) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{key:032x}{SUFFIX}")))
    }

    /// Turns the runtime's own cache on, for backends whose binaries we cannot reload, unless the
    /// user has configured it. Only the environment can do that, so call this during start-up.
    pub(crate) fn share_with_runtime(&self) {
        const VARIABLES: [&str; 3] =
            ["SYCL_CACHE_PERSISTENT", "SYCL_CACHE_DIR", "SYCL_CACHE_MAX_SIZE"];
        let Some(folder) = self
            .folder
            .as_ref()
            .and_then(|folder| std::path::absolute(folder.join(RUNTIME_FOLDER)).ok())
        else {
            return;
        };
        let usable = || {
            make_private(&folder)
                .and_then(|()| folder.metadata())
                .is_ok_and(|metadata| is_private(&metadata))
        };
        if VARIABLES.iter().all(|name| std::env::var_os(name).is_none())
            && self.limit > 0
            && usable()
        {
            let ([persistent, place, size], limit) = (VARIABLES, self.limit.to_string());
            sys::change_environment(&[
                (persistent, Some("1".as_ref())),
                (place, Some(folder.as_ref())),
                (size, Some(limit.as_ref())),
            ]);
        }
    }
}

fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

fn is_private(metadata: &fs::Metadata) -> bool {
    // SAFETY: `geteuid` has no preconditions.
    metadata.uid() == unsafe { libc::geteuid() } && metadata.mode() & 0o022 == 0
}

/// Whether only this user can write the file, or else root or the program's owner, who could change the program
/// too. One of those fills a cache that is deployed.
fn is_trusted(metadata: &fs::Metadata) -> bool {
    // In a container or over NFS, all users who are not mapped read as this one.
    const NOBODY: u32 = 65_534;
    let owns_program =
        || fs::metadata("/proc/self/exe").is_ok_and(|program| program.uid() == metadata.uid());
    is_private(metadata)
        || metadata.mode() & 0o022 == 0
            && (metadata.uid() == 0 || metadata.uid() != NOBODY && owns_program())
}

/// The contents of a file, if the checksum that ends it is right.
pub fn unseal(key: u128, mut file: Vec<u8>) -> Option<Vec<u8>> {
    let stored = file.split_off(file.len().checked_sub(16)?);
    (stored == checksum(key, &file)).then_some(file)
}

/// Covers the key too, so that a renamed entry is not taken for another.
pub fn checksum(key: u128, bytes: &[u8]) -> [u8; 16] {
    let mut hasher = Xxh3::new();
    hasher.update(&key.to_le_bytes());
    hasher.update(bytes);
    hasher.digest128().to_le_bytes()
}

/// Deletes our oldest files, abandoned drafts among them, until the rest fit in `limit`.
fn shrink(folder: &Path, limit: u64) -> io::Result<()> {
    let is_ours = |name: &str| {
        name.split_at_checked(32).is_some_and(|(key, rest)| {
            key.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
                && rest.starts_with(SUFFIX)
        })
    };
    let mut files: Vec<_> = fs::read_dir(folder)?
        .flatten()
        .filter(|entry| entry.file_name().to_str().is_some_and(is_ours))
        .filter_map(|entry| Some((entry.metadata().ok()?, entry.path())))
        .collect();
    files.sort_by_key(|(metadata, _)| std::cmp::Reverse(metadata.modified().ok()));
    let mut total = 0_u64;
    files.iter().try_for_each(|(metadata, path)| {
        total = total.saturating_add(metadata.len().max(1));
        if total > limit { unless_gone(fs::remove_file(path)) } else { Ok(()) }
    })
}

/// Another process may have deleted it first.
fn unless_gone(result: io::Result<()>) -> io::Result<()> {
    result
        .or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}
