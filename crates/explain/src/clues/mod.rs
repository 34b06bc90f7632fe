//! Facts that a log gives in passing: its GPUs, versions, variables and software.

mod devices;
mod facts;
mod gpus;
mod names;
mod products;
mod system;
mod words;

use std::sync::LazyLock;

use rocm_version::{Status, Version};

pub(crate) use facts::{Clues, LoggedGpu, Mark};
pub(crate) use gpus::target_at;
pub(crate) use words::Clue;

use crate::read::{Hit, Window, squeeze};
use crate::recent::Recent;

use Clue::Marks;
use Mark::*;

/// Every string that marks a fact.
pub(crate) fn all() -> impl Iterator<Item = (&'static str, Clue)> {
    static MODELS: LazyLock<Vec<String>> = LazyLock::new(names::models);
    static IDS: LazyLock<Vec<String>> = LazyLock::new(devices::unnamed);
    let brands = names::brands().into_iter().map(|it| (it, Clue::Brand));
    let models = MODELS.iter().map(|it| (&**it, Clue::Model(it)));
    let ids = IDS.iter().map(|it| (&**it, Clue::DeviceId));
    brands
        .chain(models)
        .chain(ids)
        .chain(words::WORDS.iter().copied())
}

impl Clues {
    pub(crate) fn gather(&mut self, clue: Clue, text: &[u8], hit: Hit, recent: &mut Recent) {
        let (before, after) = (&text[..hit.start], &text[hit.end..]);
        if matches!(clue, Clue::Rocm) && system::names_rocm(before, after) {
            self.mark(Rocm);
        }
        // The bytes before and after a hit that its meaning depends on.
        let (before_len, after_len) = match clue {
            Marks(mark) => return self.mark(mark),
            Clue::Phrase(phrase) => return self.phrases.extend([phrase]),
            Clue::Drive if system::ends_in_drive(before) => return self.mark(Windows),
            Clue::System if system::heads_a_line(text, hit) => return self.mark(Windows),
            Clue::Drive | Clue::System => return,
            Clue::PackagePath => (96, 0),
            Clue::KernelEnd if !after.iter().take(4).any(|&it| it == b'\n') => return,
            Clue::KernelEnd => (32, 0),
            Clue::Kernel | Clue::Driver | Clue::Setting(_) => (16, 48),
            Clue::Rocm | Clue::Target if !number_follows(after) => return,
            Clue::Rocm => (1, token_len(after) + "/lib/lib".len()),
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
            Marks(_) | Clue::Phrase(_) | Clue::Drive | Clue::System => {}
            Clue::Kernel => self.kernel(&window),
            Clue::KernelEnd => self.bare_kernel(&window),
            Clue::Driver => self.driver(&window),
            Clue::PackagePath => self.package_path(&window),
            Clue::Setting(setting) => self.setting(setting, &window),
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
            if word.contains("rc20") || word.contains("a20") {
                self.mark(Nightly);
            }
            let is_loaded = window.after.starts_with(&format!("-{word}/lib/lib"));
            if let (Version::Rocm(rocm), true) = (version, is_loaded) {
                facts::push_new(&mut self.loaded_from, rocm.line());
            }
            for package in ["torch", "torchvision", "torchaudio"] {
                if let (Version::Rocm(rocm), Some(own)) = (version, version_of(package, window)) {
                    self.torch_family.insert(package, rocm.line());
                    self.torch = self.torch.take().or((package == "torch").then_some(own));
                }
            }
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
        if system::is_advice(window) {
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
        // The runtime takes an empty value for a malformed one.
        if ["=\"\"", "=''", "=\n"]
            .iter()
            .any(|it| window.after.starts_with(it))
        {
            self.gfx_override = Some(Err("empty".to_owned()));
            return;
        }
        let value = rest
            .trim_start_matches([' ', '"', '\''])
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
            .next();
        let value = value.unwrap_or_default().trim_end_matches('.');
        if value.starts_with(|c: char| c.is_ascii_digit()) || value.starts_with("gfx") {
            // In a list of Docker Compose, quotes after the `=` are part of the value.
            let is_listed = before.starts_with(' ') && before.trim() == "-";
            self.gfx_override = Some(if is_listed && window.after.starts_with("=\"") {
                Err(format!("\"{value}\""))
            } else {
                value.parse().map_err(|_| value.to_owned())
            });
        }
    }
}

/// The `2.8.0` of `torch 2.8.0+rocm6.4`, for a hit on `rocm`.
fn version_of(package: &str, window: &Window) -> Option<String> {
    let line = squeeze(window.line_before());
    let line = line.strip_suffix('+')?;
    let after = line[line.rfind("torch")?..].strip_prefix(package)?;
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
