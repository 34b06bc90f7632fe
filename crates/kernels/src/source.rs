//! Where a device's machine code comes from.

use std::borrow::Cow;
use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use gfx_arch::{Fit, Setting, TargetId};

use crate::compile::mark;
use crate::contents::Contents;
use crate::{Cached, Clang, CompileTarget, Compiler, Error, Hip, Hiprtc, Program, Result};

/// The code objects that the `ahead-of-time` feature built, by target. Without it there are none.
const AHEAD_OF_TIME: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/built.rs"));

/// Where a [`Device`](crate::Device) gets this crate's kernels.
///
/// The default is [`hiprtc`](Self::hiprtc), or with the `ahead-of-time` feature the code that was
/// compiled into the program.
#[derive(Clone, Debug)]
pub struct KernelSource {
    kind: Kind,
    wave_size: Option<u32>,
}

#[derive(Clone, Debug)]
enum Kind {
    /// `None` is the runtime's own hiprtc.
    Compiler(Option<Arc<dyn Compiler>>, Trust),
    Built(Vec<Arc<Built>>),
}

/// What machine code must show before the safe launchers run it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Trust {
    /// This version's mark.
    Marked,
    /// Nothing: the caller of an `unsafe` function answers for it.
    Promised,
}

impl Trust {
    fn check(self, name: &str, code: &[u8]) -> Result<()> {
        match self {
            Self::Marked => mark::check(name, code),
            Self::Promised => Ok(()),
        }
    }
}

/// All kernels for one target.
pub(crate) struct Built {
    /// As the build's list or the code object spells it.
    target: String,
    code: Cow<'static, [u8]>,
}

impl std::fmt::Debug for Built {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.target)
    }
}

impl KernelSource {
    /// Compiles on first use with the hiprtc of the device's runtime, through the disk cache.
    pub fn hiprtc() -> Self {
        Kind::Compiler(None, Trust::Marked).into()
    }

    /// Compiles on first use with this clang, through the disk cache.
    pub fn clang(clang: Clang) -> Self {
        Kind::Compiler(Some(Arc::new(Cached::new(clang))), Trust::Marked).into()
    }

    /// Compiles on first use with this compiler. Wrap it in [`Cached`] to keep the results.
    ///
    /// Code that lacks this version's mark is refused. A compiler that alters the kernels and
    /// keeps the mark is not found out.
    #[deprecated = "the mark can be forged: use `clang`, or the unsafe `compiler_unchecked`"]
    pub fn compiler(compiler: impl Compiler + 'static) -> Self {
        Kind::Compiler(Some(Arc::new(compiler)), Trust::Marked).into()
    }

    /// Compiles on first use with this compiler. Wrap it in [`Cached`] to keep the results.
    ///
    /// # Safety
    /// It returns the machine code of the program that it is given. The safe functions of this
    /// crate launch that code, and it can write anywhere that the device can.
    #[allow(unsafe_code)]
    pub unsafe fn compiler_unchecked(compiler: impl Compiler + 'static) -> Self {
        Kind::Compiler(Some(Arc::new(compiler)), Trust::Promised).into()
    }

    /// Takes the `.hsaco` files in a folder, as `cargo xtask kernels` writes them.
    ///
    /// A file that lacks this version's mark is refused, as a kernel's arguments are no stable
    /// interface. A file that was altered and keeps the mark is not found out.
    #[deprecated = "the mark can be forged: use the `ahead-of-time` feature, or the unsafe `folder_unchecked`"]
    pub fn folder(folder: impl AsRef<Path>) -> Result<Self> {
        Self::read_folder(folder.as_ref(), Trust::Marked)
    }

    /// Takes the `.hsaco` files in a folder, as `cargo xtask kernels` writes them.
    ///
    /// # Safety
    /// They were compiled from the kernels of this version of the crate. The safe functions of
    /// this crate launch them, and they can write anywhere that the device can.
    #[allow(unsafe_code)]
    pub unsafe fn folder_unchecked(folder: impl AsRef<Path>) -> Result<Self> {
        Self::read_folder(folder.as_ref(), Trust::Promised)
    }

    fn read_folder(folder: &Path, trust: Trust) -> Result<Self> {
        let mut built = Vec::new();
        for entry in fs::read_dir(folder).map_err(Error::io(folder))? {
            let path = entry.map_err(Error::io(folder))?.path();
            if path
                .extension()
                .is_some_and(|extension| extension == "hsaco")
                && path.is_file()
            {
                let code = fs::read(&path).map_err(Error::io(&path))?;
                let name = path.display().to_string();
                let target = Contents::read(&name, &code)?.target.to_string();
                trust.check(&name, &code)?;
                built.push(Arc::new(Built {
                    target,
                    code: code.into(),
                }));
            }
        }
        if built.is_empty() {
            return Err(Error::CodeObject {
                name: folder.display().to_string(),
                reason: "it holds no .hsaco file".to_owned(),
            });
        }
        built.sort_by(|a, b| a.target.cmp(&b.target));
        Ok(Kind::Built(built).into())
    }

    /// Asks for waves of this size in place of the device's own: 64, on RDNA.
    #[must_use]
    pub fn with_wave_size(mut self, lanes: u32) -> Self {
        self.wave_size = Some(lanes);
        self
    }

    pub(crate) fn provider_for(
        self,
        hip: &Hip,
        device: TargetId,
        own_wave_size: u32,
    ) -> Result<Provider> {
        let unusable = |reason| Error::BadTarget {
            target: device.to_string(),
            reason,
        };
        match self.kind {
            Kind::Compiler(given, trust) => {
                let wave_size = self.wave_size.unwrap_or(own_wave_size);
                Ok(Provider::Compiler {
                    compiler: given.map_or_else(OnceLock::new, OnceLock::from),
                    trust,
                    hip: hip.clone(),
                    target: CompileTarget::new(device).with_wave_size(wave_size)?,
                    wave_size,
                })
            }
            Kind::Built(built) => {
                let built = choose(&built, device)?.clone();
                let wave_size = Contents::read(&built.target, &built.code)?.wave_size();
                let wave_size = wave_size.unwrap_or(own_wave_size);
                match self.wave_size.filter(|&wanted| wanted != wave_size) {
                    Some(wanted) => Err(unusable(format!(
                        "its kernels were built for waves of {wave_size} lanes, not {wanted}"
                    ))),
                    None => Ok(Provider::Built { built, wave_size }),
                }
            }
        }
    }
}

impl Default for KernelSource {
    fn default() -> Self {
        if !cfg!(feature = "ahead-of-time") {
            return Self::hiprtc();
        }
        let built = AHEAD_OF_TIME.iter().map(|&(target, code)| {
            Arc::new(Built {
                target: target.to_owned(),
                code: code.into(),
            })
        });
        Kind::Built(built.collect()).into()
    }
}

impl From<Kind> for KernelSource {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            wave_size: None,
        }
    }
}

/// The code that suits `device` best: its own processor's before a generic target's, and then that
/// which states the most features.
fn choose(built: &[Arc<Built>], device: TargetId) -> Result<&Arc<Built>> {
    let ranked = built.iter().filter_map(|code| {
        let id = code
            .target
            .parse::<TargetId>()
            .ok()
            .filter(|id| id.runs_on(device))?;
        let stated = [id.sramecc(), id.xnack()]
            .iter()
            .filter(|&&it| it != Setting::Any)
            .count();
        Some(((id.fit(device) == Fit::Own, stated), code))
    });
    let best = ranked.max_by_key(|&(rank, _)| rank);
    best.map(|(_, code)| code)
        .ok_or_else(|| Error::NotBuiltFor {
            target: device.to_string(),
            built: built.iter().map(|code| code.target.clone()).collect(),
        })
}

/// A source, settled for one device.
pub(crate) enum Provider {
    Compiler {
        /// hiprtc is loaded only when a kernel is wanted.
        compiler: OnceLock<Arc<dyn Compiler>>,
        trust: Trust,
        hip: Hip,
        target: CompileTarget,
        wave_size: u32,
    },
    Built {
        built: Arc<Built>,
        wave_size: u32,
    },
}

impl Provider {
    pub(crate) fn wave_size(&self) -> u32 {
        let (Self::Compiler { wave_size, .. } | Self::Built { wave_size, .. }) = self;
        *wave_size
    }

    /// The name of the code object that holds `variant`.
    pub(crate) fn module_of<'a>(&'a self, variant: &'a str) -> &'a str {
        match self {
            Self::Compiler { .. } => variant,
            Self::Built { built, .. } => &built.target,
        }
    }

    pub(crate) fn code_object(&self, variant: &str) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Compiler {
                compiler,
                trust,
                hip,
                target,
                ..
            } => {
                let compiler = match compiler.get() {
                    Some(compiler) => compiler,
                    None => {
                        let hiprtc = Cached::new(Hiprtc::for_runtime(hip)?);
                        compiler.get_or_init(|| Arc::new(hiprtc))
                    }
                };
                let code = compiler.compile(&Program::variant(variant)?, target)?;
                trust.check(&format!("{variant} from {compiler}"), &code)?;
                Ok(code.into())
            }
            Self::Built { built, .. } => Ok(Cow::Borrowed(&built.code)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(list: &str, device: &str) -> String {
        let built = |target: &str| {
            Arc::new(Built {
                target: target.to_owned(),
                code: Cow::Borrowed(&[]),
            })
        };
        let built: Vec<_> = list.split(' ').map(built).collect();
        choose(&built, device.parse().unwrap()).map_or_else(|e| e.to_string(), |b| b.target.clone())
    }

    #[test]
    fn the_closest_code_is_chosen() {
        assert_eq!(chosen("gfx1100 gfx11-generic", "gfx1100"), "gfx1100");
        assert_eq!(chosen("gfx1100 gfx11-generic", "gfx1151"), "gfx11-generic");
        let list = "gfx90a:xnack- gfx90a:xnack+ gfx90a";
        assert_eq!(chosen(list, "gfx90a:sramecc+:xnack-"), "gfx90a:xnack-");
    }

    #[test]
    fn a_device_outside_the_list_is_told_the_list() {
        assert_eq!(
            chosen("gfx90a:xnack+ gfx942", "gfx90a:sramecc+:xnack-"),
            "no kernels were built for gfx90a:sramecc+:xnack-, only for: gfx90a:xnack+ gfx942"
        );
    }
}
