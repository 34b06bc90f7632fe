//! ROCm's shared libraries: which names are ROCm's, and which release has them.

use rocm_version::{RocmVersion, Status};

use crate::fact::{Answer, Basis, Fact, tabled};
use crate::rows::{Library, Role, Soname};
use crate::span::{Span, lines_where};
use crate::tables::sonames::{EXCEPTIONS, LIBRARIES, SONAMES};
use crate::tables::symbol_versions::SYMBOL_VERSIONS;
use crate::windows::skips_windows;

impl Library {
    /// The ROCm library that a SONAME, DLL name or file name stands for.
    ///
    /// It sees through versions and the hashes of auditwheel and delvewheel. `None` means that the name is not ROCm's.
    pub fn of(name: &str) -> Option<Self> {
        let stem = stem(name)?;
        LIBRARIES
            .iter()
            .copied()
            .find(|library| match library.name.strip_suffix('*') {
                Some(prefix) => stem
                    .get(..prefix.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(prefix)),
                None => stem.eq_ignore_ascii_case(library.name),
            })
    }

    /// Its name without `lib` and version, such as `amdhip64`; for a family of libraries, their common start.
    pub fn name(self) -> &'static str {
        self.name.trim_end_matches(['*', '_'])
    }

    /// Whether it is the HIP runtime.
    pub fn is_hip_runtime(self) -> bool {
        self.role == Role::Hip
    }

    /// Whether it serves only tracing and profiling.
    pub fn is_profiler(self) -> bool {
        self.role == Role::Profiler
    }

    /// Whether it is rocBLAS or calls it, and so needs rocBLAS's kernel files.
    pub fn reaches_rocblas(self) -> bool {
        self.role == Role::Rocblas
    }

    /// Whether it is hipBLASLt.
    pub fn reaches_hipblaslt(self) -> bool {
        self.role == Role::Hipblaslt
    }
}

fn dll_stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    extension.eq_ignore_ascii_case("dll").then_some(stem)
}

/// `name` without folder, `lib`, hash, version and extension.
fn stem(name: &str) -> Option<&str> {
    let name = name.rsplit(['/', '\\']).next()?;
    if let Some(stem) = dll_stem(name) {
        let has_lib = stem
            .get(..3)
            .is_some_and(|it| it.eq_ignore_ascii_case("lib"));
        let stem = without_hash(if has_lib { &stem[3..] } else { stem }, 32);
        // `amdhip64_7`, `hiprtc0702` and `amd_comgr0604` carry a version; `amdhip64` does not.
        let bare = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        return Some(match bare.strip_suffix('_') {
            Some(bare) => bare,
            None if stem.len() - bare.len() == 4 => bare,
            None => stem,
        });
    }
    let (stem, version) = name.strip_prefix("lib")?.split_once(".so")?;
    if !version.is_empty() && !version.starts_with('.') {
        return None;
    }
    Some(without_hash(stem, 8))
}

/// auditwheel adds 8 digits to the name of a library that it copies, and delvewheel 32.
fn without_hash(stem: &str, digits: usize) -> &str {
    match stem.rsplit_once('-') {
        Some((bare, hash))
            if hash.len() == digits && hash.bytes().all(|byte| byte.is_ascii_hexdigit()) =>
        {
            bare
        }
        _ => stem,
    }
}

impl Soname {
    fn is(&self, name: &str) -> bool {
        self.soname.eq_ignore_ascii_case(name) && (self.soname == name || dll_stem(name).is_some())
    }

    fn fact(&self, rocm: RocmVersion) -> Fact {
        let answer = self.span.holds(rocm);
        let (basis, note) = match answer {
            Answer::Yes if !self.seen.touches(rocm) => {
                (Basis::Derived, "carried over from a neighbouring release")
            }
            Answer::Unknown => (
                Basis::Primary,
                "it changes between the patch releases; name one",
            ),
            _ => (Basis::Primary, ""),
        };
        Fact::new(answer, basis, note, self.source)
    }
}

fn exception(name: &str, rocm: RocmVersion) -> Option<Fact> {
    // `hip_7.1` is not the start of `hip_7.14`.
    let names = |prefix| {
        name.strip_prefix(prefix)
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    EXCEPTIONS
        .iter()
        .find(|row| names(row.prefix) && row.span.touches(rocm))
        .map(|row| row.fact)
}

/// The rows for the same library and platform as `name`.
fn siblings(name: &str) -> impl Iterator<Item = &'static Soname> {
    let wanted = stem(name);
    let is_dll = dll_stem(name).is_some();
    // Most rows differ in their first letters, which is quicker to see than their stem.
    let starts_alike = move |row: &&Soname| {
        let start = wanted.and_then(|it| row.soname.trim_start_matches("lib").get(..it.len()));
        start
            .zip(wanted)
            .is_some_and(|(start, wanted)| start.eq_ignore_ascii_case(wanted))
    };
    SONAMES.iter().filter(starts_alike).filter(move |row| {
        dll_stem(row.soname).is_some() == is_dll
            && stem(row.soname)
                .zip(wanted)
                .is_some_and(|(own, wanted)| own.eq_ignore_ascii_case(wanted))
    })
}

/// Whether AMD's build of `rocm` has a library under this SONAME or DLL name.
pub fn has_soname(name: &str, rocm: RocmVersion) -> Fact {
    let is_dll = dll_stem(name).is_some();
    // Windows has no letter case, and some of its names came back in a later release.
    let name = &if is_dll {
        name.to_ascii_lowercase()
    } else {
        name.to_owned()
    };
    let rows = SONAMES.iter().filter(|row| row.is(name));
    let row = rows.min_by_key(|row| !row.span.touches(tabled(rocm).unwrap_or(rocm)));
    let rocm = match (tabled(rocm), row) {
        (Ok(rocm), _) => rocm,
        (Err(_), Some(row))
            if rocm.status() == Status::OlderThanKnown && is_settled(row.span, rocm) =>
        {
            return row.fact(rocm);
        }
        (Err(why), _) => return Fact::unknown(why),
    };
    if let Some(fact) = skips_windows(rocm)
        .filter(|_| is_dll)
        .or_else(|| exception(name, rocm))
    {
        return fact;
    }
    if let Some(row) =
        row.filter(|it| it.span.touches(rocm) || !is_dll || !name.starts_with("amd_comgr"))
    {
        return row.fact(rocm);
    }
    let Some(sibling) = siblings(name).min_by_key(|row| !row.span.touches(rocm)) else {
        return Fact::unknown("the tables do not follow this library");
    };
    match name.rsplit_once(".so").map(|(_, version)| version) {
        None if name.starts_with("amd_comgr") => {
            Fact::unknown("the driver, the HIP SDK and the wheels each have their own name for it")
        }
        Some("") => Fact::unknown(
            "a name without a version is a link that only development packages are sure to have",
        ),
        Some(version) if version.chars().skip(1).any(|it| it == '.') => {
            Fact::unknown("the tables list SONAMEs, not full file names")
        }
        _ => Fact::new(
            Answer::No,
            Basis::Primary,
            "no known release has this name",
            sibling.source,
        ),
    }
}

/// Whether a row says anything about a release before the tables. One that starts with them does not.
fn is_settled(span: Span, rocm: RocmVersion) -> bool {
    let oldest = rocm_version::Release::all()[0].version();
    span.touches(rocm) || span.starts_after(oldest)
}

/// The name under which `rocm` ships the same library, if that is another name.
pub fn soname_instead(name: &str, rocm: RocmVersion) -> Option<&'static str> {
    let rocm = tabled(rocm).ok()?;
    siblings(name)
        .find(|row| !row.is(name) && has_soname(row.soname, rocm).is_yes())
        .map(|row| row.soname)
}

/// The name that a library such as `librocblas.so` has in all the releases that have the library `other`.
#[doc(hidden)]
pub fn soname_beside(name: &str, other: &str) -> Option<&'static str> {
    let lines = lines_where(|rocm| has_soname(other, rocm).is_yes());
    let mut names = lines.iter().map(|it| soname_instead(name, it.version()));
    let first = names.next()??;
    names.all(|it| it == Some(first)).then_some(first)
}

/// Whether the HIP runtime of `rocm` defines a symbol version such as `hip_6.5`.
///
/// These are not release numbers: `hip_6.5` came with ROCm 7.0. A version can gain functions later, so a
/// yes does not prove that every symbol is there.
pub fn has_symbol_version(name: &str, rocm: RocmVersion) -> Fact {
    let rocm = match tabled(rocm) {
        Ok(rocm) => rocm,
        Err(why) => return Fact::unknown(why),
    };
    if let Some(fact) = exception(name, rocm) {
        return fact;
    }
    match SYMBOL_VERSIONS.iter().find(|row| row.name == name) {
        Some(row) => Fact::new(row.span.holds(rocm), row.basis, "", row.source),
        None if name
            .strip_prefix("hip_")
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) =>
        {
            let newest = &SYMBOL_VERSIONS[SYMBOL_VERSIONS.len() - 1];
            Fact::new(
                Answer::No,
                Basis::Derived,
                "no known release defines it",
                newest.source,
            )
        }
        None => Fact::unknown("the tables do not follow this symbol version"),
    }
}
