//! The words in a path that tell one build of a library from another: `rocm72`, `gfx110X-all`.

use std::collections::BTreeMap;
use std::ops::Range;

use gfx_arch::{Feature, Setting, TargetId};
use rocm_version::ReleaseLine;

use crate::paths::installed;
use crate::{Member, MemberKind};

/// A HIP major version, with the minor where a name gives one.
pub(crate) type Hip = (u16, Option<u16>);

/// A word that names a target, a family or a generic target, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TargetWord(String);

/// What a path says of the builds that a file belongs to, from the outermost folder inwards. A
/// string is the path up to the end of a telling name, less the telling word: builds that share it
/// are alternatives.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Variant {
    pub(crate) releases: Vec<(String, Hip)>,
    pub(crate) targets: Vec<(String, TargetWord)>,
}

impl Variant {
    pub(crate) fn of(member: &Member) -> Self {
        let path = installed(&member.path);
        let mut variant = Self {
            releases: placed(path, releases(path)),
            targets: Vec::new(),
        };
        // Loose code objects are a pool: all of them are there to pick from.
        if member.kind != MemberKind::GpuCode {
            variant.targets = placed(path, targets(path));
        }
        variant
    }
}

/// The words of a path that name a ROCm release or a target.
#[doc(hidden)]
pub fn build_words(path: &str) -> Vec<&str> {
    let releases = releases(path).into_iter().map(|it| it.0);
    let ranges = releases.chain(targets(path).into_iter().map(|it| it.0));
    ranges.map(|it| &path[it]).collect()
}

/// Of these libraries, the builds that are each for one of several ROCm releases, with `true`, and
/// the builds of the same library for CUDA or XPU. A hipified `_cuda.so` has no version, and is neither.
#[doc(hidden)]
pub fn alternative_builds<'a>(paths: &[&'a str]) -> Vec<(&'a str, bool)> {
    let around = |path: &'a str, word: Range<usize>| (&path[..word.start], &path[word.end..]);
    let of_rocm = |path: &'a str| Some(around(path, releases(path).pop()?.0));
    let of_other = |path: &'a str| {
        let version = |rest: &str| {
            let len = rest.bytes().take_while(u8::is_ascii_digit).count();
            (len > 1).then_some((len, ()))
        };
        let mut found = ["cuda", "xpu"]
            .iter()
            .flat_map(|it| words(path, it, version));
        Some(around(path, found.next()?.0))
    };
    let mut counts = BTreeMap::new();
    for place in paths.iter().filter_map(|it| of_rocm(it)) {
        *counts.entry(place).or_insert(0) += 1;
    }
    let build = |&path: &&'a str| match of_rocm(path) {
        Some(place) => (counts[&place] > 1).then_some((path, true)),
        None => counts
            .contains_key(&of_other(path)?)
            .then_some((path, false)),
    };
    paths.iter().filter_map(build).collect()
}

fn placed<T>(path: &str, words: Vec<(Range<usize>, T)>) -> Vec<(String, T)> {
    let place = |(range, word): (Range<usize>, T)| {
        let after = path[range.end..].split('/').next().unwrap_or_default();
        (format!("{}*{after}", &path[..range.start]), word)
    };
    words.into_iter().map(place).collect()
}

/// What may follow a processor in such a word, after a `-`, `_` or `:`.
const ENDINGS: [&str; 13] = [
    "1-generic",
    "3-generic",
    "4-generic",
    "generic",
    "strict",
    "all",
    "dcgpu",
    "dgpu",
    "igpu",
    "xnack+",
    "xnack-",
    "sramecc+",
    "sramecc-",
];

impl TargetWord {
    /// How closely it names `device`, the least first: `gfx1100`, then `gfx110x`.
    pub(crate) fn distance(&self, device: TargetId) -> Option<u8> {
        let contradicts = |&feature: &Feature| match device.setting(feature) {
            Setting::On => self.0.contains(&format!("{feature}-")),
            Setting::Off => self.0.contains(&format!("{feature}+")),
            _ => false,
        };
        let processor = device.processor();
        let (word, name) = (stem(&self.0), stem(processor.as_str()));
        let agree = |ending| self.0.contains(ending) == processor.as_str().contains(ending);
        let matches = word.len() == name.len()
            && (word.bytes().zip(name.bytes())).all(|(a, b)| a == b || a == b'x')
            && agree("strict")
            && agree("generic")
            && !Feature::ALL.iter().any(contradicts);
        matches.then_some(u8::from(word != name))
    }
}

fn stem(word: &str) -> &str {
    let mut parts = word.split(|c: char| !c.is_ascii_alphanumeric());
    parts.next().unwrap_or_default()
}

/// Each word that names a target, and where it is.
pub(crate) fn targets(path: &str) -> Vec<(Range<usize>, TargetWord)> {
    words(path, "gfx", |rest| {
        let mut len = stem(rest).len();
        let ending = |rest: &str| {
            let rest = rest.strip_prefix(['-', ':'])?;
            ENDINGS.iter().find(|ending| {
                rest.strip_prefix(**ending)
                    .is_some_and(|after| stem(after).is_empty() || ending.ends_with(['+', '-']))
            })
        };
        while let Some(ending) = ending(&rest[len..]) {
            len += 1 + ending.len();
        }
        rest.starts_with(|c: char| c.is_ascii_digit())
            .then(|| (len, TargetWord(format!("gfx{}", &rest[..len]))))
    })
}

/// Each word that names a ROCm release, and where it is.
pub(crate) fn releases(path: &str) -> Vec<(Range<usize>, Hip)> {
    words(path, "rocm", |rest| {
        let digits = rest.trim_start_matches(['-', 'v']);
        let len = digits
            .find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(digits.len());
        let number = digits[..len].trim_end_matches('.');
        Some((rest.len() - digits.len() + number.len(), hip_of(number)?))
    })
}

/// Each `start` in `path` whose sequel `parse` takes, in lower case and with `-` for `_`. They do not overlap.
fn words<T>(
    path: &str,
    start: &str,
    parse: impl Fn(&str) -> Option<(usize, T)>,
) -> Vec<(Range<usize>, T)> {
    /// More than any real path has, and few enough that a made-up one costs little.
    const MOST: usize = 16;
    let path = path.to_ascii_lowercase().replace('_', "-");
    let mut end = 0;
    let word = |(index, _)| {
        let sequel = index + start.len();
        let (len, value) = parse(&path[sequel..]).filter(|_| index >= end)?;
        end = sequel + len;
        Some((index..end, value))
    };
    let starts = path.match_indices(start).take(MOST);
    starts.filter_map(word).collect()
}

/// `64`, `714`, `7.2` and `7` name HIP versions; `10` and `101` name ROCm 10, whose HIP is still 7.
fn hip_of(number: &str) -> Option<Hip> {
    let (major, minor) = match number.split_once('.') {
        Some((major, rest)) => (major, rest.split('.').next()?),
        None => number.split_at_checked(if number.starts_with('1') { 2 } else { 1 })?,
    };
    let (major, minor) = (
        major.parse().ok().filter(|major| *major >= 4)?,
        minor.parse().ok(),
    );
    match ReleaseLine::new(major, minor.unwrap_or(0)).hip() {
        Some(hip) if major >= 10 => Some((hip.major(), Some(hip.minor()))),
        _ => Some((major, minor)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn squashed_numbers_keep_a_two_digit_minor() {
        let read = ["64", "714", "7.2.4", "7", "10", "101", "2"].map(hip_of);
        assert_eq!(
            read,
            [
                Some((6, Some(4))),
                Some((7, Some(14))),
                Some((7, Some(2))),
                Some((7, None)),
                Some((7, Some(15))),
                Some((7, Some(16))),
                None
            ]
        );
    }

    #[test]
    fn a_target_word_takes_in_its_family_and_features() {
        for (path, expected) in [
            (
                "gfx90a/k_gfx90a-xnack-.so",
                &["gfx90a", "gfx90a-xnack-"][..],
            ),
            ("sdk_gfx94X_dcgpu/k.so", &["gfx94X_dcgpu"]),
            ("k.gfx10-3-generic.so", &["gfx10-3-generic"]),
            ("gfx906:sramecc+:xnack-/k", &["gfx906:sramecc+:xnack-"]),
            ("gfx942_allreduce.so", &["gfx942"]),
            ("gfx942gfx950/é", &["gfx942gfx950"]),
            ("libgfx.so", &[]),
        ] {
            let words = targets(path).into_iter().map(|(range, _)| &path[range]);
            assert_eq!(Vec::from_iter(words), expected);
        }
    }

    #[test]
    fn a_cuda_build_is_an_alternative_only_beside_one_for_rocm() {
        let paths = [
            "b_rocm64.so",
            "b_rocm72.so",
            "b_cuda128.so",
            "b_cuda.so",
            "c_cuda128.so",
            "d_rocm7.so",
        ];
        let expected = [
            ("b_rocm64.so", true),
            ("b_rocm72.so", true),
            ("b_cuda128.so", false),
        ];
        assert_eq!(alternative_builds(&paths), expected);
    }

    #[test]
    fn a_word_names_a_device_whole() {
        for (word, device, distance) in [
            ("gfx1100", "gfx1100", Some(0)),
            ("gfx110X-all", "gfx1101", Some(1)),
            ("gfx110X-all", "gfx1151", None),
            ("gfx90a-xnack+", "gfx90a:xnack+", Some(0)),
            ("gfx90a-xnack+", "gfx90a:xnack-", None),
            ("gfx1250", "gfx1250-strict", None),
            ("gfx1250_strict", "gfx1250", None),
            ("gfx11-generic", "gfx1100", None),
        ] {
            let found = targets(word)[0].1.distance(device.parse().unwrap());
            assert_eq!(found, distance, "{word} {device}");
        }
    }
}
