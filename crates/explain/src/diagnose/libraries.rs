//! Libraries and symbols that the loader or linker did not find.

use rocm_version::ReleaseLine;
use rocmkit_compat::knowledge::{
    Answer, Library, describe_lines, has_soname, has_symbol_version, lines_where, soname_instead,
};
use rocmkit_compat::{Finding, Os};

use super::matched::MatchedError;
use super::words::{cited, with_evidence};
use crate::clues::Mark;
use crate::codes::{DISTRO_MISMATCH, MISSING_LIBRARY, MISSING_SYMBOL_VERSION, MIXED_RUNTIMES};

/// Libraries that only ROCm's own libraries and torch call.
#[rustfmt::skip]
const PRIVATE: &[&str] = &["tensilelite", "rocroller", "origami", "aotriton", "MIOpenCK", "rocm_kpack", "rocm_sysdeps", "rocshmem"];

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn is_in_rocm(path: &str) -> bool {
    path.contains("/opt/rocm") || path.contains("_rocm_sdk")
}

/// The name of the file that the message says is missing.
fn missing_name(error: &MatchedError<'_>) -> String {
    let window = error.window;
    match error.wording {
        ".dll was not found" => format!("{}.dll", window.word_before()),
        "unable to load amdhip64" => format!("amdhip64{}", window.word_after()),
        // The path may hold blanks.
        "Could not find module" | "could not be found. Error loading" => {
            file_name(window.after.split(['\'', '"']).nth(1).unwrap_or_default()).replace('\n', "")
        }
        _ => file_name(window.word_before()).to_owned(),
    }
}

pub(crate) fn missing(error: &MatchedError<'_>) -> Option<Finding> {
    absent(error, missing_name(error))
}

/// The same for a message of any wording, by the last of ROCm's libraries in its line.
pub(crate) fn named_in_line(error: &MatchedError<'_>) -> Option<Finding> {
    let line = error.window.line();
    // Then the library was found, and something that it needs was not.
    if ["undefined symbol", "version `", "cannot open shared"]
        .iter()
        .any(|it| line.contains(it))
    {
        return None;
    }
    let words = line.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c));
    let is_library =
        |it: &&str| (it.contains(".so") || it.ends_with(".dll")) && Library::of(it).is_some();
    absent(
        error,
        words
            .map(|it| it.trim_end_matches('.'))
            .find(is_library)?
            .to_owned(),
    )
}

/// The loader's message in a language that the search passes over, as it reads only ASCII.
pub(crate) fn in_another_language(error: &MatchedError<'_>) -> Option<Finding> {
    let (name, message) = error.window.line_after().split_once(": ")?;
    (!message.is_ascii()).then(|| absent(error, format!("lib{name}")))?
}

fn absent(error: &MatchedError<'_>, name: String) -> Option<Finding> {
    let context = error.context;
    let stem = name.trim_start_matches("lib");
    if PRIVATE.iter().any(|it| stem.starts_with(it)) {
        let message = format!(
            "a library of ROCm or of its torch needs {name}, which this build left out or keeps off the loader's path"
        );
        let fix = "use another build, or put that library's folder on the loader's path";
        return Some(Finding::error(MISSING_LIBRARY, message).with_fix(fix));
    }
    let Some(library) = Library::of(&name) else {
        return system_library(error, &name).or_else(|| undeclared(error, &name));
    };
    if library.name() == "rocdxg" {
        return None;
    }
    // Programs with several back ends probe for ROCm on every machine.
    if context.has(Mark::NvidiaGpu)
        && context.gpus.is_empty()
        && !error
            .window
            .has_near(&["ImportError", "OSError", "error while loading"])
    {
        return None;
    }
    // A name without a version tells nothing of the release that the software was built for.
    // Tools try amdhip64.dll last, whichever HIP they look for.
    let is_versioned = name != "amdhip64.dll"
        && (name.trim_end_matches(".dll")).ends_with(|c: char| c.is_ascii_digit());
    let lines = lines_where(|release| is_versioned && has_soname(&name, release).is_yes());
    let releases = format!("ROCm {}", describe_lines(&lines));
    let search_path = context.library_path();
    let installed = context
        .installed()
        .map(|release| (release, has_soname(&name, release)));

    let holder = context
        .install
        .filter(|install| install.libraries.contains(&name));
    if let Some(install) = holder {
        let message = format!(
            "{name} is in the ROCm at {}, but not on the loader's path",
            install.root
        );
        return Some(Finding::error(MISSING_LIBRARY, message).with_fix(search_path));
    }
    let has_it = installed.is_none_or(|(_, fact)| !fact.is_no());
    if context.has(Mark::Wheels) && context.os != Os::Windows && has_it {
        let message =
            format!("{name} belongs in ROCm's wheels, whose folders are not on the loader's path");
        return Some(Finding::error(MISSING_LIBRARY, message).with_fix(search_path));
    }
    let package = context.install_library(&name);
    let (message, mut fix, evidence) = match installed {
        Some((release, fact)) if fact.answer() == Answer::No => {
            let instead = soname_instead(&name, release)
                .map(|other| format!("ROCm {} has {other}", release.line()));
            let own_build = format!("use a build of the software for ROCm {}", release.line());
            if lines.is_empty() {
                (
                    format!("the software needs {name}, which ROCm {release} does not have"),
                    own_build,
                    instead,
                )
            } else {
                let message = format!(
                    "the software needs {name} and so was built for {releases}, but this is ROCm {release}"
                );
                (
                    message,
                    format!("{own_build}, or install {releases}"),
                    instead,
                )
            }
        }
        Some((release, fact)) if fact.is_yes() => (
            format!(
                "{name} is part of ROCm {release}, but it is not installed or not on the loader's path"
            ),
            format!("{package}; if it is installed: {search_path}"),
            None,
        ),
        _ if lines.is_empty() => (
            format!("the software needs {name}, a ROCm library that was not found"),
            format!("{package}; if it is installed: {search_path}"),
            None,
        ),
        _ if lines.last().is_some_and(|it| *it >= ReleaseLine::newest()) => (
            format!(
                "{name} is part of {releases}, but it is not installed or not on the loader's path"
            ),
            format!("{package}; if it is installed: {search_path}"),
            None,
        ),
        _ => (
            format!(
                "the software needs {name} and so was built for {releases}, which was not found"
            ),
            format!(
                "use a build of the software for the ROCm that you have, or install {releases}; if that is installed: {search_path}"
            ),
            Some("`rocmkit rocm` shows which ROCm is installed".to_owned()),
        ),
    };
    if name == "librocm_smi64.so.6" {
        fix += "; on ROCm 6.1 to 6.4, a symlink of that name to librocm_smi64.so.7 is reported to work";
    }
    let removed =
        library.name() == "rocm_smi64" && lines.last().is_some_and(|last| last.major() >= 10);
    let removed = removed.then(|| "ROCm 10.1 removed ROCm SMI; AMD SMI replaces it".to_owned());
    let fact = installed
        .map(|(_, fact)| fact)
        .filter(|it| it.answer() != Answer::Unknown);
    let finding = cited(Finding::error(MISSING_LIBRARY, message), fact);
    Some(with_evidence(finding, [evidence, removed]).with_fix(fix))
}

/// A library of the distribution that one of ROCm's own programs needs.
fn system_library(error: &MatchedError<'_>, name: &str) -> Option<Finding> {
    let squeezed = crate::read::squeeze(&error.window.before);
    let loader = format!(":errorwhileloadingsharedlibraries:{}:", name.to_lowercase());
    let of_ldd = || {
        let command = error.window.before.rsplit_once("ldd ")?.1;
        command.split_whitespace().next()
    };
    let program = match error.wording {
        "=> not found" => of_ldd()?,
        _ => squeezed.strip_suffix(&loader)?,
    };
    let path = program.get(program.len().saturating_sub(64)..)?;
    let is_gpu_linker = path.ends_with("lld") && error.context.is_amd();
    if (!is_in_rocm(path) && !is_gpu_linker) || UNDECLARED.iter().any(|it| it.0 == name) {
        return None;
    }
    let message = format!(
        "this ROCm's {} needs {name}, which this distribution lacks: ROCm's packages were built for an older one",
        if is_gpu_linker {
            "linker"
        } else {
            file_name(path)
        }
    );
    let package = name.split(".so").next().unwrap_or(name);
    let fix = format!(
        "install a compatibility package of {package} that has {name}, or ROCm packages built for this distribution"
    );
    Some(Finding::error(DISTRO_MISMATCH, message).with_fix(fix))
}

/// Libraries that ROCm's builds need and do not bring, with their packages.
#[rustfmt::skip]
const UNDECLARED: &[(&str, &str)] = &[
    ("libdw.so.1", "libdw1 / elfutils-libs / libelf"), ("libelf.so.1", "libelf1 / elfutils-libelf / libelf"),
    ("libnuma.so.1", "libnuma1 / numactl-libs / numactl"), ("libnuma.so", "libnuma-dev / numactl-devel / numactl"),
    ("libdrm.so.2", "libdrm2 / libdrm / libdrm"), ("libdrm_amdgpu.so.1", "libdrm-amdgpu1 / libdrm / libdrm"),
    ("libdrm_amdgpu.so", "libdrm-dev / libdrm-devel / libdrm"), ("libatomic.so.1", "libatomic1 / libatomic / gcc-libs"),
    ("libgomp.so.1", "libgomp1 / libgomp / gcc-libs"), ("libgfortran.so.5", "libgfortran5 / libgfortran / gcc-libs"),
    ("libquadmath.so.0", "libquadmath0 / libquadmath / gcc-libs"), ("libzstd.so.1", "libzstd1 / libzstd / zstd"),
    ("libmpi.so.40", "libopenmpi-dev / openmpi / openmpi"),
    ("libopenblas.so.0", "libopenblas0 / openblas-serial / openblas"), ("libomp.so", "libomp-dev / libomp-devel / openmp"),
];

fn undeclared(error: &MatchedError<'_>, name: &str) -> Option<Finding> {
    let context = error.context;
    let (name, packages) = UNDECLARED.iter().find(|it| it.0 == name)?;
    let message =
        format!("the ROCm build of the software needs the system's {name}, which is not installed");
    let fix = context.words(&format!("{{install {packages}}}"));
    context
        .is_amd()
        .then(|| Finding::error(MISSING_LIBRARY, message).with_fix(fix))
}

pub(crate) fn system_too_old(error: &MatchedError<'_>) -> Option<Finding> {
    let (_, path) = error.window.after.split_once("required by")?;
    let library = file_name(path.split(')').next()?.trim());
    if Library::of(library).is_none()
        && !is_in_rocm(path.lines().next()?)
        && !error.context.is_amd()
    {
        return None;
    }
    let version = format!("GLIBC{}", error.window.word_after());
    let finding = Finding::error(
        DISTRO_MISMATCH,
        format!("{library} needs {version}, and the system library that was loaded is older"),
    );
    Some(match error.context.has(Mark::Conda) && version.starts_with("GLIBCXX") {
        true => finding
            .with_evidence("conda's libstdc++ is loaded in place of the system's")
            .with_fix("conda install -c conda-forge libstdcxx-ng"),
        false => finding.with_fix("install a build that was made for this distribution's release, or use a newer one in a container"),
    })
}

pub(crate) fn hip_symbol(error: &MatchedError<'_>) -> Option<Finding> {
    let context = error.context;
    let start = error.wording.rsplit([' ', '`']).next()?;
    let name = format!("{start}{}", error.window.word_after());
    if let Some(finding) = other_library_symbol(&name) {
        // Such an extension was compiled on this machine a moment ago, so it is of no other release.
        if error.window.has_near(&["torch_extensions"]) {
            let message = format!("the extension was not linked with the library that has {name}");
            let fix = "add that library, such as -lhipblas, to its extra_ldflags, or upgrade it";
            return Some(Finding::error(MISSING_LIBRARY, message).with_fix(fix));
        }
        return Some(finding);
    }
    let stated = error
        .window
        .line_after()
        .split_once("version ")
        .and_then(|(_, rest)| rest.split_whitespace().next());
    // HIP 6.0 renamed the functions whose structures changed.
    let version = if name.starts_with("hip_") {
        Some(name.as_str())
    } else {
        stated.or(name.ends_with("R0600").then_some("hip_6.0"))
    };
    let first = version.and_then(|version| {
        lines_where(|release| has_symbol_version(version, release).is_yes())
            .first()
            .copied()
    });
    let needed = first.map_or("a newer ROCm".to_owned(), |first| {
        format!("ROCm {first} or later")
    });
    let message = format!(
        "the software was compiled with {needed}, but an older HIP runtime without {name} was loaded"
    );
    let is_python =
        context.has(Mark::Torch) || error.window.has_near(&["ImportError", "site-packages"]);
    let (evidence, fix) = if is_python {
        (
            Some("most likely that is the runtime which torch bundles".to_owned()),
            format!("use a torch built for {needed}, then rebuild the extension"),
        )
    } else {
        (
            None,
            format!(
                "put the libraries of {needed} first on the loader's path, or rebuild against the ROCm that is loaded"
            ),
        )
    };
    Some(with_evidence(Finding::error(MISSING_SYMBOL_VERSION, message), [evidence]).with_fix(fix))
}

/// The finding for a symbol such as `hipblasGemmEx_v2`, which is a library's and not the runtime's.
fn other_library_symbol(symbol: &str) -> Option<Finding> {
    let stem = symbol.split(|c: char| !c.is_ascii_lowercase()).next()?;
    let library = Library::of(&format!("lib{stem}.so"))?.name();
    let finding = Finding::error(
        MIXED_RUNTIMES,
        format!(
            "the software was built for another release of lib{library} than the one loaded, which lacks {symbol}"
        ),
    );
    Some(finding.with_fix(match library {
        "hiprtc" => {
            "rebuild it with -lhiprtc: from ROCm 7.0, libamdhip64 no longer has these functions"
        }
        _ => "rebuild it against the ROCm that it runs with; for an extension, that is torch's",
    }))
}

pub(crate) fn mixed(error: &MatchedError<'_>) -> Option<Finding> {
    let older = [
        ("hsa_", "libhsa-runtime64"),
        ("amd_comgr_", "libamd_comgr"),
        ("rocblas_", "librocblas"),
    ];
    let (_, older) = older
        .into_iter()
        .find(|(prefix, _)| error.wording.ends_with(prefix))?;
    let finding = Finding::error(
        MIXED_RUNTIMES,
        format!("an older {older} was taken beside the libraries of a newer ROCm"),
    )
    .with_evidence("it is often the distribution's copy, which packages such as Open MPI pull in");
    Some(finding.with_fix(if error.wording.contains("reference") {
        format!("link the {older} of the same ROCm install: give its lib folder with -L and -Wl,-rpath, or remove the older copy")
    } else {
        format!("remove the older copy, or load the {older} of the same ROCm install: {}", error.context.library_path())
    }))
}
