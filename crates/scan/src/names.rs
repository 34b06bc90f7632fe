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

/// The path of an archive's member, which cannot lead out of the archive.
pub(crate) fn member_path(archive: &str, name: &[u8]) -> String {
    let name = normalize(&format!("/{}", String::from_utf8_lossy(name)));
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

/// Whether the name promises code or an archive, so that other contents mean damage.
pub(crate) fn promises_code(path: &str, is_input: bool) -> bool {
    let is_one_of = |extensions: &[&str]| {
        extensions
            .iter()
            .any(|it| extension(path).eq_ignore_ascii_case(it))
    };
    is_library(path)
        || is_one_of(&["whl", "conda", "deb", "kpack", "aks2"])
        || is_one_of(&["hsaco"]) && kernel_folder::enclosing(path).is_none()
        || is_input
            && is_one_of(&[
                "zip", "tar", "gz", "tgz", "xz", "zst", "co", "a", "o", "exe",
            ])
}

/// Whether an archive at `path` is only data of an installed environment, such as a test's sample.
pub(crate) fn is_installed_data(path: &str) -> bool {
    ["site-packages/", "dist-packages/", "lib/python", "share/"]
        .iter()
        .any(|part| path.contains(part))
        && !path.contains("aotriton.images/")
}

/// Whether `path` is where `docker save` or an OCI layout keeps a layer.
pub(crate) fn is_layer(path: &str) -> bool {
    match path.split('/').collect::<Vec<_>>()[..] {
        ["blobs", _, _] | [_, "layer.tar"] => true,
        [name] => name
            .split_once('.')
            .is_some_and(|(digest, _)| digest.len() == 64),
        _ => false,
    }
}
