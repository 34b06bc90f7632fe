//! Strings among a program's data that show what it does at run time.

use std::collections::BTreeMap;
use std::ffi::CStr;

use gfx_arch::Processor;

use crate::error::Result;
use crate::limits;
use crate::source::View;

/// Part of the message with which XLA refuses a GPU (openxla/xla `xla/service/platform_util.cc`).
pub(crate) const XLA_REFUSAL: &[u8] = b"The supported AMDGPU versions are";
pub(crate) const GFX: &[u8] = b"gfx";
pub(crate) const SO: &[u8] = b".so";
pub(crate) const DLL: &[u8] = b".dll";

/// How the names of ROCm's libraries start, after any `lib`.
const STARTS: [&str; 6] = ["amd", "hip", "roc", "hsa", "rccl", "MIOpen"];

pub(crate) enum Mention {
    /// The file name of what may be one of ROCm's libraries.
    Library(String),
    Xla,
    /// A short string that starts as a GPU's name does, and the processor if it is one.
    Gpu(Option<Processor>),
}

/// By offset.
pub(crate) type Mentions = BTreeMap<u64, Mention>;

/// Adds what the pattern that was found at `hit` is part of.
pub(crate) fn note(mentions: &mut Mentions, view: &mut View, hit: u64) -> Result<()> {
    let start = hit.saturating_sub(48);
    let bytes = view.peek(start, hit - start + XLA_REFUSAL.len() as u64)?;
    let (before, after) = bytes.split_at((hit - start) as usize);
    // A flood of GPUs' names leaves room for the rest.
    let (found, room) = match () {
        () if after.starts_with(GFX) => (gpu(after), limits::LINK_ENTRIES),
        () if after.starts_with(XLA_REFUSAL) => (Some(Mention::Xla), 2 * limits::LINK_ENTRIES),
        () => (
            library(before, after).map(Mention::Library),
            2 * limits::LINK_ENTRIES,
        ),
    };
    if (mentions.len() as u64) < room {
        mentions.extend(found.map(|it| (hit, it)));
    }
    Ok(())
}

fn gpu(bytes: &[u8]) -> Option<Mention> {
    let name = CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?;
    Some(Mention::Gpu(Processor::new(name)))
}

/// The strings of Rust and Go have no end mark, so other text may touch the name on both sides.
fn library(before: &[u8], after: &[u8]) -> Option<String> {
    let is_of_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let word = str::from_utf8(before.rsplit(|it| !is_of_name(it)).next()?).ok()?;
    let is_rocms = |stem: &str| STARTS.iter().any(|it| stem.starts_with(it));
    let mut tails = (0..word.len()).map(|at| &word[at..]);
    let Some(rest) = after.strip_prefix(SO) else {
        return Some(format!("{}.dll", tails.find(|it| is_rocms(it))?));
    };
    let stem = tails.rfind(|it| it.strip_prefix("lib").is_some_and(is_rocms))?;
    let rest = rest.strip_prefix(b".").unwrap_or_default();
    let digits = rest.iter().take_while(|it| it.is_ascii_digit()).count();
    Some(match str::from_utf8(&rest[..digits]).ok()? {
        "" => format!("{stem}.so"),
        version => format!("{stem}.so.{version}"),
    })
}

#[cfg(test)]
mod tests {
    use super::library;

    #[test]
    fn a_name_is_cut_out_of_the_text_around_it() {
        for (before, after, name) in [
            (
                "\0/opt/rocm/lib/libamdhip64",
                ".so\0",
                Some("libamdhip64.so"),
            ),
            ("cannot loadlibhiprtc", ".so.7libc", Some("libhiprtc.so.7")),
            ("\0librocblas", ".so.%d", Some("librocblas.so")),
            ("\0amdhip64_7", ".dll\0", Some("amdhip64_7.dll")),
            ("\0libprocps", ".so.8", None),
            ("\0kernel32", ".dll", None),
        ] {
            let found = library(before.as_bytes(), after.as_bytes());
            assert_eq!(found.as_deref(), name);
        }
    }
}
