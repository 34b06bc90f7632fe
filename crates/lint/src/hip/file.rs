//! One source file. It is lexed only if it holds a word that a rule cares for.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::preprocess::{self, Directive};
use super::rules::{self, Analysis};
use super::symbols::Symbol;
use super::{includes, removed};
use crate::names;
use crate::text::{self, Document, searcher};

const ALWAYS: &[&str] = &["warpSize", "__AMDGCN_WAVEFRONT_SIZE", "rocm_smi.h"];
/// These matter only in a file that knows of HIP.
const WITH_HIP: &[&str] = &[
    "__shfl",
    "__any_sync",
    "__all_sync",
    "__reduce_",
    "__ballot",
    "__activemask",
    "__match_",
    "FULL_MASK",
    "FINAL_MASK",
];
/// These matter only in a file that names a wave.
const WITH_WAVE: &[&str] = &["__GFX", "__gfx", "__HIP_DEVICE_COMPILE__"];
/// Most names of a wave size hold one of these. A file that has none is not read again for such a name.
const SIZE_WORDS: &[&str] = &[
    "warp_size",
    "WARP_SIZE",
    "WarpSize",
    "wave_size",
    "WAVE_SIZE",
    "WaveSize",
];

static TRIGGERS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let apis = removed::APIS.iter().map(|api| &api.name);
    searcher(
        WITH_HIP
            .iter()
            .chain(WITH_WAVE)
            .chain(SIZE_WORDS)
            .chain(ALWAYS)
            .chain(apis),
    )
});
static HIP_WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    searcher(&[
        "hip/hip_",
        "_ROCM",
        "_HIP",
        "__gfx",
        "__GFX",
        "amdgcn",
        "hipLaunchKernel",
        "hipStream_t",
        "hipError_t",
    ])
});
static WAVE_WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    searcher(&[
        "warp", "Warp", "WARP", "wave", "Wave", "WAVE", "lanes", "Lanes", "LANES", "WF_",
    ])
});

pub(crate) struct SourceFile {
    pub path: String,
    pub(super) location: PathBuf,
    pub(super) includes: String,
    /// Whether it holds a trigger word, and shows that it is compiled as HIP.
    pub(super) knows_hip: bool,
    has_size_word: bool,
    /// Without anything that its headers define.
    pub(super) first_reading: Analysis,
}

impl SourceFile {
    pub(crate) fn new(path: String, location: &Path, text: &str) -> Self {
        let [mut with_hip, mut with_wave, mut has_size_word, mut always] = [false; 4];
        for found in TRIGGERS.find_iter(text) {
            match &text[found.range()] {
                word if WITH_HIP.contains(&word) => with_hip = true,
                word if WITH_WAVE.contains(&word) => with_wave = true,
                word if SIZE_WORDS.contains(&word) => has_size_word = true,
                _ => always = true,
            }
        }
        let knows_hip = with_hip
            && (names::extension(&path) == "hip"
                || path.contains(".hip.")
                || HIP_WORDS.is_match(text));
        let is_read = always || knows_hip || (with_wave && WAVE_WORDS.is_match(text));
        Self {
            path,
            location: location.to_owned(),
            includes: includes::scan(text),
            knows_hip,
            has_size_word,
            first_reading: if is_read {
                rules::analyse(text, &[])
            } else {
                Analysis::default()
            },
        }
    }

    /// Whether a header's definition of `name` could change the findings in this file.
    pub(super) fn may_depend_on(&self, name: &str, symbol: Symbol) -> bool {
        if symbol.meaning.is_wave_size() {
            self.has_size_word || !SIZE_WORDS.iter().any(|word| name.contains(word))
        } else {
            self.knows_hip || !self.first_reading.faults.is_empty()
        }
    }

    pub(super) fn is_header(&self) -> bool {
        !matches!(
            &*names::extension(&self.path),
            "hip" | "cu" | "c" | "cc" | "cpp" | "cxx"
        )
    }

    pub(super) fn includes_only_for_cuda(&self, header: &Self) -> bool {
        let text = self.document().text;
        let unit = preprocess::preprocess(&text);
        let names_it = |path: &str| includes::file_name(path) == includes::file_name(&header.path);
        let mut live = unit.directives.iter();
        !live.any(
            |(_, directive)| matches!(directive, Directive::Include { path, .. } if names_it(path)),
        )
    }

    pub(super) fn document(&self) -> Document {
        let text = text::read(&self.location, &mut Vec::new()).ok().flatten();
        Document::new(self.path.clone(), text.unwrap_or_default())
    }
}
