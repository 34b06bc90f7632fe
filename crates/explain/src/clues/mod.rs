//! Facts that a log gives in passing: its GPUs, versions, variables and software.

mod devices;
mod facts;
mod gpus;
mod names;
mod products;

use std::sync::LazyLock;

use rocm_version::{Status, Version};

pub(crate) use facts::{Clues, LoggedGpu, Mark};
pub(crate) use gpus::target_at;

use crate::read::{Hit, Window, squeeze};
use crate::recent::Recent;

/// What follows a string, or what it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clue {
    Marks(Mark),
    /// The string starts a target's name.
    Target,
    /// The string is a brand, which starts a product's name.
    Brand,
    /// The string starts a product's name without its brand.
    Model(&'static str),
    /// The string stands in a tool's line about an AMD device.
    Device,
    /// The string is AMD's PCI id, and a device's may follow.
    Vendor,
    /// The string labels the id of any vendor's device.
    DeviceId,
    /// A version may follow directly.
    Rocm,
    /// The next word is the version of the install, or of its HIP.
    Version,
    Override,
    Visibility,
}

use Clue::Marks;
use Mark::*;

/// Every string that marks a fact.
pub(crate) static CLUES: LazyLock<Vec<(&str, Clue)>> = LazyLock::new(|| {
    static MODELS: LazyLock<Vec<String>> = LazyLock::new(names::models);
    static IDS: LazyLock<Vec<String>> = LazyLock::new(devices::unnamed);
    let brands = names::brands().into_iter().map(|it| (it, Clue::Brand));
    let models = MODELS.iter().map(|it| (&**it, Clue::Model(it)));
    let ids = IDS.iter().map(|it| (&**it, Clue::DeviceId));
    (brands.chain(models).chain(ids).chain(WORDS.iter().copied())).collect()
});

#[rustfmt::skip]
const WORDS: &[(&str, Clue)] = &[
    ("gfx", Clue::Target),
    ("rocm", Clue::Rocm),
    ("ROCm version", Clue::Version), ("rocm/core-", Clue::Version), ("ROCm\\", Clue::Version), ("info/version", Clue::Version),
    ("HIP version", Clue::Version), ("HIP runtime version", Clue::Version), ("hipconfig --version", Clue::Version),
    ("ROCM used to build PyTorch", Clue::Version),
    ("HSA_OVERRIDE_GFX_VERSION", Clue::Override),
    ("_VISIBLE_DEVICES=", Clue::Visibility),
    ("HIP error", Marks(HipRuntime)), ("ROCm error", Marks(HipRuntime)), ("AMD_SERIALIZE_KERNEL", Marks(HipRuntime)),
    ("[AMD/ATI]", Marks(AmdGpu)),
    ("[AMD/ATI]", Clue::Device), ("(RADV", Clue::Device), ("(radeonsi", Clue::Device), ("gfx_target_version", Clue::Device),
    ("1002:", Clue::Vendor), ("VEN_1002&DEV_", Clue::Vendor), ("pci:v00001002d", Clue::Vendor),
    ("DEVICE_ID: 0x", Clue::DeviceId), ("Device ID: 0x", Clue::DeviceId), ("deviceID = 0x", Clue::DeviceId), ("Chip ID:", Clue::DeviceId),
    ("Card Model: 0x", Clue::DeviceId), ("Card Series: 0x", Clue::DeviceId),
    ("GeForce", Marks(NvidiaGpu)), ("NVIDIA Corporation", Marks(NvidiaGpu)), ("NVIDIA RTX", Marks(NvidiaGpu)),
    ("NVIDIA A100", Marks(NvidiaGpu)), ("NVIDIA H100", Marks(NvidiaGpu)), ("Tesla T4", Marks(NvidiaGpu)),
    ("CUDA capability sm_", Marks(NvidiaGpu)),
    ("+cu1", Marks(CudaBuild)), ("CUDA_LAUNCH_BLOCKING=1", Marks(CudaBuild)),
    ("out of memory", Marks(OutOfMemory)),
    ("\\site-packages\\", Marks(Windows)), ("Program Files", Marks(Windows)), ("\\AppData\\", Marks(Windows)), (".dll", Marks(Windows)),
    ("WSL2", Marks(Wsl)), ("WSL environment", Marks(Wsl)), ("/dev/dxg", Marks(Wsl)),
    ("docker run", Marks(Container)), ("podman run", Marks(Container)), ("Apptainer", Marks(Container)), ("Singularity>", Marks(Container)),
    ("ROCk module is loaded", Marks(DriverLoaded)), ("ROCk module version", Marks(DriverLoaded)),
    ("crw------- 1 root root", Marks(KfdRootOnly)), ("crw-rw---- 1 root root", Marks(KfdRootOnly)),
    ("version: 0x00000083", Marks(BadMesFirmware)), ("MES 0x83", Marks(BadMesFirmware)), ("MES firmware 0x83", Marks(BadMesFirmware)),
    ("firmware-20251125", Marks(BadMesFirmware)), ("firmware 20251125", Marks(BadMesFirmware)),
    ("wvSplitK", Marks(SkinnyGemm)), ("skinny_gemms", Marks(SkinnyGemm)),
    ("hipBLASLt", Marks(Hipblaslt)), ("librocm_smi64", Marks(RocmSmi)),
    ("torch", Marks(Torch)), ("pytorch", Marks(Torch)), ("AMD_SERIALIZE_KERNEL=3", Marks(Torch)),
    ("import jax", Marks(Jax)), ("jaxlib", Marks(Jax)), ("jax_plugins", Marks(Jax)),
    ("vllm", Marks(Vllm)), ("ollama", Marks(Ollama)), ("ggml", Marks(LlamaCpp)), ("llama.cpp", Marks(LlamaCpp)), ("ComfyUI", Marks(ComfyUi)),
];

impl Clues {
    pub(crate) fn gather(&mut self, clue: Clue, text: &[u8], hit: Hit, recent: &mut Recent) {
        let after = &text[hit.end..];
        // The bytes before and after a hit that its meaning depends on.
        let (before_len, after_len) = match clue {
            Marks(mark) => return self.mark(mark),
            Clue::Rocm if self.installed.is_some() && self.packaged.is_some() => return,
            Clue::Rocm | Clue::Target if !number_follows(after) => return,
            Clue::Rocm => (1, token_len(after)),
            Clue::Model(_) if !products::starts_a_word(text, hit) => return,
            Clue::Target | Clue::Model(_) => (16, token_len(after)),
            Clue::Vendor if !devices::id_follows(after) => return,
            // `device 15` is a device's index.
            Clue::DeviceId
                if text[hit.end - 1].is_ascii_digit()
                    && !after.first().is_some_and(u8::is_ascii_hexdigit) =>
            {
                return;
            }
            Clue::DeviceId => (16, 24),
            Clue::Device | Clue::Vendor => (16, 64),
            Clue::Brand | Clue::Version | Clue::Override | Clue::Visibility => (16, 32),
        };
        let key = Recent::key(
            hit.string,
            text,
            hit.start.saturating_sub(before_len)..hit.end,
            hit.end..hit.end + after_len,
        );
        if recent.has(key) {
            return;
        }
        recent.add(key);
        let window = Window::new(text, hit);
        match clue {
            Marks(_) => {}
            Clue::Target => self.target(&window),
            Clue::Brand => self.brand(&window),
            Clue::Model(model) => self.model(model, &window),
            Clue::Device | Clue::Vendor => self.device(&window),
            Clue::DeviceId => self.device_id(&window),
            Clue::Rocm => self.rocm(&window),
            Clue::Version => self.version(&window),
            Clue::Override => self.gfx_override(&window),
            Clue::Visibility => self.visibility(&window),
        }
    }

    fn rocm(&mut self, window: &Window) {
        // `ROCm0` is a device's name in llama.cpp, and "ROCm 6.0 or later" is advice.
        let word = window
            .after
            .strip_prefix([' ', '-'])
            .unwrap_or(&window.after);
        let word = word
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
            .next()
            .unwrap_or_default();
        let is_advice = ["requires", "install", "upgrade to", "since"]
            .iter()
            .any(|verb| window.line_before().trim_end().ends_with(verb));
        if is_advice
            || window.line_after().contains("or later")
            || !word.trim_end_matches('.').contains('.')
        {
            return;
        }
        if let Ok(version) = format!("rocm{word}").parse() {
            self.note_version(version, window.before.ends_with(['+', '.']));
            self.torch = self.torch.take().or_else(|| torch_version(window));
        }
    }

    fn version(&mut self, window: &Window) {
        let word = window
            .word_after()
            .split(['/', '\\'])
            .next()
            .unwrap_or_default();
        let is_hip = window
            .matched
            .get(..3)
            .is_some_and(|start| start.eq_ignore_ascii_case("hip"));
        let version = if is_hip {
            word.parse().map(Version::Hip)
        } else {
            word.parse()
        };
        if let Ok(version) = version {
            self.note_version(version, false);
        }
    }

    fn note_version(&mut self, version: Version, is_packaged: bool) {
        match version {
            Version::Hip(hip) => self.hip = self.hip.or(Some(hip)),
            Version::Rocm(rocm) if rocm.status() == Status::NeverExisted => {}
            Version::Rocm(rocm) if is_packaged => self.packaged = self.packaged.or(Some(rocm)),
            Version::Rocm(rocm) => self.installed = self.installed.or(Some(rocm)),
        }
    }

    fn gfx_override(&mut self, window: &Window) {
        let before = window.line_before().to_ascii_lowercase();
        if ["try", "consider", "example", "e.g."]
            .iter()
            .any(|advice| before.split([' ', ',', ':']).any(|word| word == *advice))
        {
            return;
        }
        if before.trim_end().ends_with("unset") {
            self.gfx_override = None;
        }
        // It may be the variable for one node, and may be quoted as a key.
        let rest = window
            .after
            .trim_start_matches(|c: char| c.is_ascii_digit() || "_\"']".contains(c));
        let Some(rest) = rest.trim_start().strip_prefix(['=', ':']) else {
            return;
        };
        let value = rest
            .trim_start_matches([' ', '"', '\''])
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
            .next();
        let value = value.unwrap_or_default().trim_end_matches('.');
        if value.starts_with(|c: char| c.is_ascii_digit()) || value.starts_with("gfx") {
            self.gfx_override = Some(value.parse().map_err(|_| value.to_owned()));
        }
    }

    fn visibility(&mut self, window: &Window) {
        let Some(api) = ["HIP", "ROCR", "CUDA"]
            .into_iter()
            .find(|api| window.before.ends_with(api))
        else {
            return;
        };
        let value = window
            .after
            .split(char::is_whitespace)
            .next()
            .unwrap_or_default();
        let value = value
            .trim_matches(['"', '\'', ';'])
            .chars()
            .take(64)
            .collect();
        self.visibility = Some((format!("{api}_VISIBLE_DEVICES"), value));
    }
}

/// The `2.8.0` of `torch 2.8.0+rocm6.4`, for a hit on `rocm`.
fn torch_version(window: &Window) -> Option<String> {
    let line = squeeze(window.line_before());
    let after = line.strip_suffix('+')?.rsplit_once("torch")?.1;
    let version = after
        .trim_start_matches("version")
        .trim_start_matches([':', '=', '-']);
    version
        .starts_with(|c: char| c.is_ascii_digit())
        .then(|| version.to_owned())
}

/// Whether a digit comes next, after at most a dash and a wrapped line's break.
fn number_follows(after: &[u8]) -> bool {
    let next = after
        .iter()
        .take(128)
        .find(|&&byte| byte.is_ascii_graphic() && byte != b'-');
    next.is_some_and(u8::is_ascii_digit)
}

/// The length of the version or target id that follows, with any break inside it.
fn token_len(after: &[u8]) -> usize {
    let is_part = |byte: &&u8| {
        byte.is_ascii_alphanumeric() || **byte < b' ' || matches!(byte, b'.' | b':' | b'+' | b'-')
    };
    1 + after.iter().skip(1).take(96).take_while(is_part).count()
}
