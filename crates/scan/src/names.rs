//! What a path alone says about a file. The format of a file with code is told by its magic.

use crate::kernel_folder;

/// The folder that makes its parent an Apptainer sandbox.
pub(crate) const SANDBOX_MARK: &str = ".singularity.d";

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{}/{name}", folder.trim_end_matches('/'))
    }
}

pub(crate) fn is_below(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder)
            .is_some_and(|rest| rest.starts_with('/'))
}

/// `path` without `.`, empty parts, and the `..` that can be cancelled.
pub(crate) fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!(
        "{}{}",
        if path.starts_with('/') { "/" } else { "" },
        parts.join("/")
    )
}

/// `path`, and then each folder around it, down to the empty one.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |it| (!it.is_empty()).then(|| parent(it)))
}

/// A name as text. Bytes that are not UTF-8 are spelt out, so that no two names become one.
pub(crate) fn text(name: &[u8]) -> String {
    let chunk = |it: std::str::Utf8Chunk| format!("{}{}", it.valid(), it.invalid().escape_ascii());
    str::from_utf8(name).map_or_else(|_| name.utf8_chunks().map(chunk).collect(), str::to_owned)
}

/// A name that Windows may have written.
pub(crate) fn with_slashes(name: &[u8]) -> Vec<u8> {
    Vec::from_iter(name.iter().map(|&it| if it == b'\\' { b'/' } else { it }))
}

/// The path of an archive's member, which cannot lead out of the archive.
pub(crate) fn member_path(archive: &str, name: &[u8]) -> String {
    let name = normalize(&format!("/{}", text(name)));
    let mut name = name.trim_start_matches('/');
    while let Some(rest) = name.strip_prefix("../") {
        name = rest;
    }
    join(archive, name)
}

fn extension(path: &str) -> &str {
    file_name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

/// What to do with a file, before it is opened.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Treatment {
    /// Source text. An environment has a hundred thousand such files, so they are not opened.
    Skip,
    /// Only its name matters.
    Name,
    /// Metadata that is read whole.
    Text,
    /// Its first bytes decide.
    Sniff,
}

pub(crate) fn treatment(path: &str) -> Treatment {
    let (name, folder) = (file_name(path), file_name(parent(path)));
    let is_metadata = match name {
        "METADATA" | "RECORD" | "direct_url.json" => folder.ends_with(".dist-info"),
        "PKG-INFO" => folder.ends_with(".egg-info"),
        "version.py" => folder == "torch",
        "environment" => folder == "etc",
        "version" => matches!(folder, ".info" | "hip"),
        "hip_version.h"
        | "rocm_version.h"
        | ".hipVersion"
        | "therock_manifest.json"
        | "ld.so.cache"
        | "ld.so.conf"
        | "oci-layout" => true,
        _ if folder == "env" => file_name(parent(parent(path))) == SANDBOX_MARK,
        _ => folder == "ld.so.conf.d" || folder == "conda-meta" && name.ends_with(".json"),
    };
    match extension(name) {
        _ if is_metadata => Treatment::Text,
        "bc" if clue(path).is_some() => Treatment::Name,
        "h" | "c" if clue(path).is_some() => Treatment::Text,
        _ if name.starts_with(".wh.")
            || name.starts_with("TensileLibrary") && !name.ends_with("co") =>
        {
            Treatment::Name
        }
        "cfg" if name == "pyvenv.cfg" => Treatment::Name,
        "hip" | "cu" => Treatment::Name,
        "py" | "pyc" | "pyi" | "pyx" | "pxd" | "h" | "hpp" | "hxx" | "cuh" | "inl" | "c" | "cc"
        | "cpp" => Treatment::Skip,
        _ => Treatment::Sniff,
    }
}

/// A file that is not code, and shows how its package reaches the GPU.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Clue {
    /// A header of XLA that may list the GPUs that it accepts.
    XlaHeader,
    /// The source of the module with which Triton opens HIP.
    TritonDriver,
    /// One of AMD's device libraries, which a compiler links into kernels.
    DeviceBitcode,
}

pub(crate) fn clue(path: &str) -> Option<Clue> {
    match file_name(path) {
        "device_description.h" | "rocm_compute_capability.h"
            if path.contains("stream_executor/") =>
        {
            Some(Clue::XlaHeader)
        }
        "driver.c" if parent(path).ends_with("backends/amd") => Some(Clue::TritonDriver),
        "ocml.bc" | "ockl.bc" => Some(Clue::DeviceBitcode),
        name if name.starts_with("oclc_") && name.ends_with(".bc") => Some(Clue::DeviceBitcode),
        _ => None,
    }
}

/// Whether it is a folder that Python imports installed packages from.
pub(crate) fn is_site(folder: &str) -> bool {
    matches!(
        file_name(folder.trim_end_matches('/')),
        "site-packages" | "dist-packages"
    )
}

/// Whether it lies in one of the packages by which pip installs ROCm.
pub(crate) fn is_in_pip_rocm(path: &str) -> bool {
    path.split('/').any(|it| it.starts_with("_rocm_sdk_"))
}

pub(crate) fn is_kernel_source(path: &str) -> bool {
    matches!(extension(path), "hip" | "cu")
}

/// `libx.so`, `libx.so.1.2` and the like.
pub(crate) fn is_library(path: &str) -> bool {
    let name = file_name(path);
    let is_versioned = name.rsplit_once(".so.").is_some_and(|(stem, version)| {
        stem.starts_with("lib")
            && version
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'.')
    });
    is_versioned
        || ["so", "dll", "pyd"]
            .iter()
            .any(|it| extension(name).eq_ignore_ascii_case(it))
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let extension = extension(path);
    extensions
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
}

/// Whether the name promises code or a package, so that other contents mean damage.
pub(crate) fn promises_code(path: &str) -> bool {
    is_library(path)
        || has_extension(path, &["whl", "conda", "deb", "kpack", "aks2"])
        || has_extension(path, &["hsaco"]) && kernel_folder::enclosing(path).is_none()
}

/// The same of the names that promise it only where the user has picked the file.
pub(crate) fn input_promises_code(path: &str) -> bool {
    has_extension(
        path,
        &[
            "zip", "tar", "gz", "tgz", "xz", "zst", "co", "a", "o", "exe",
        ],
    )
}

/// Whether it is named like an archive, a part of one, or a compressed library.
pub(crate) fn is_archive(path: &str) -> bool {
    #[rustfmt::skip]
    const ARCHIVES: &[&str] = &[
        "7z", "appimage", "conda", "cpio", "deb", "iso", "msi", "rar", "rpm", "sif", "simg", "sqfs",
        "sqsh", "squashfs", "tar", "tbz", "tbz2", "tgz", "txz", "tzst", "whl", "zip",
    ];
    const WRAPPERS: &[&str] = &[
        "001", "age", "br", "bz2", "enc", "gpg", "gz", "lz", "lz4", "lzma", "xz", "z", "zst",
    ];
    let inner = || path.rsplit_once('.').map_or("", |(inner, _)| inner);
    has_extension(path, ARCHIVES)
        || has_extension(path, WRAPPERS)
            && (has_extension(inner(), ARCHIVES) || is_library(inner()))
}

/// Whether it is named as the tools name an image's layers and configuration. Only a manifest makes it one.
pub(crate) fn is_blob(path: &str) -> bool {
    let name = file_name(path);
    let digest = name.trim_start_matches("sha256:").split('.').next();
    name == "layer.tar"
        || file_name(parent(parent(path))) == "blobs"
        || digest.is_some_and(|it| it.len() == 64 && it.bytes().all(|it| it.is_ascii_hexdigit()))
}
