//! The GPUs and targets that a log names, and in what role.

use gfx_arch::{Feature, Gpu, Processor, TargetId};

use super::{Clues, Mark, push_new};
use crate::read::{Window, squeeze};

/// Ends of the text before a target that the software was built for, without blanks and quotes.
const BUILT_FOR: &[&str] = &[
    "hipv4-amdgcn-amd-amdhsa--",
    "hip-amdgcn-amd-amdhsa--",
    "targetidisamdgcn-amd-amdhsa--",
    "types:[",
    "types=[",
    "supported=[",
    "offload-arch=",
    "rocm_arch=",
    "gpu_targets=",
    "gpu_archs=",
    "hip_architectures=",
];
/// The same before the target of a GPU in the machine.
const DEVICE: &[&str] = &[
    "name:",
    "name=",
    "name",
    "gpu_type=",
    "compute=",
    "gfx_target=",
    "arch:",
    "arch=",
    "foundfor:",
    "amdhsa--",
    "gfxversion:",
    "graphics_version:",
];
/// Words of a line that introduces a GPU.
const DEVICE_LINE: &[&str] = &["radeon", "instinct", "device", "gpu"];
/// What stands before a GPU's index.
const INDEX_LABELS: &[&str] = &["device", "cuda:", "gpu[", "gpu"];
/// No product's name has more words.
const MAX_NAME_WORDS: usize = 5;

/// A GPU of the machine, as one line or one block of `rocminfo` shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LoggedGpu {
    /// The target that it reports, after any override.
    pub(crate) target: Option<TargetId>,
    pub(crate) product: Option<Gpu>,
    pub(crate) index: Option<u32>,
}

/// The target id at the start of `text`.
pub(crate) fn target_at(text: &str) -> Option<TargetId> {
    let name_len = text
        .bytes()
        .take(20)
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'-')
        .count();
    let word_len = text
        .bytes()
        .take(20)
        .take_while(u8::is_ascii_alphanumeric)
        .count();
    // The longest known name: a wrapped line may have joined the next word to it. `gfx110X` is a family.
    let known = (6..=name_len).rev().find_map(|len| {
        let is_whole = !text[len..].starts_with(|c: char| c.is_ascii_digit());
        Processor::new(&text[..len])
            .filter(|processor| is_whole && processor.is_known())
            .map(|processor| (processor, len))
    });
    let newer = || {
        Processor::new(&text[..word_len])
            .filter(|it| it.is_newer_than_known())
            .map(|it| (it, word_len))
    };
    let (processor, len) = known.or_else(newer)?;
    let mut target = TargetId::new(processor);
    let mut rest = &text[len..];
    for feature in [Feature::Sramecc, Feature::Xnack] {
        let setting = rest
            .strip_prefix(':')
            .and_then(|rest| rest.strip_prefix(feature.name()));
        if let Some(setting) = setting.filter(|setting| setting.starts_with(['+', '-'])) {
            target = target.with(feature, setting.starts_with('+').into());
            rest = &setting[1..];
        }
    }
    Some(target)
}

/// The targets in `text`, in order.
fn targets_in(text: &str) -> impl Iterator<Item = TargetId> {
    text.match_indices("gfx")
        .filter_map(|(at, _)| target_at(&text[at..]))
}

/// The product whose name starts `text`.
fn product_at(text: &str) -> Option<Gpu> {
    let text = text.replace("(TM)", "").replace("(tm)", "");
    let name = text
        .split(|c: char| !c.is_ascii_alphanumeric() && !c.is_whitespace())
        .next()?;
    let words: Vec<_> = name.split_whitespace().take(MAX_NAME_WORDS).collect();
    // A name without a number, such as "Radeon Graphics", is shared by many.
    let has_model = |words: &&[&str]| {
        words
            .iter()
            .any(|word| *word == "VII" || word.contains(|c: char| c.is_ascii_digit()))
    };
    (2..=words.len())
        .rev()
        .map(|len| &words[..len])
        .filter(has_model)
        .find_map(|words| words.join(" ").parse().ok())
}

fn index_in(line: &str) -> Option<u32> {
    let line = line.to_ascii_lowercase();
    INDEX_LABELS.iter().find_map(|label| {
        let digits = line.rsplit_once(label)?.1.trim_start_matches([' ', '#']);
        digits
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    })
}

impl Clues {
    pub(super) fn target(&mut self, window: &Window) {
        let Some(target) = target_at(&format!("gfx{}", window.after)) else {
            return;
        };
        let processor = target.processor();
        let before = squeeze(&window.before);
        let line = squeeze(window.line_before());
        let ends_with = |ends: &[&str]| ends.iter().any(|end| before.ends_with(end));

        if ends_with(&["whencompilingfor"]) {
            self.compiled_for = self.compiled_for.or(Some(processor));
        } else if ends_with(&["tensilelibrary_lazy_", "tensilelibrary_"]) {
            if window.line_after().trim_end().ends_with('"') && !line.contains("error") {
                push_new(&mut self.tensile_files, processor);
            }
        } else if ends_with(BUILT_FOR) || (is_in_list(window) && !line.contains("detected")) {
            push_new(&mut self.built_for, target);
        } else if processor.is_generic() {
            // No GPU reports such a target.
        } else if ends_with(DEVICE)
            || (!ends_with(&["-", "_", "/", "\\"])
                && DEVICE_LINE.iter().any(|word| line.contains(word)))
        {
            self.add_gpu(LoggedGpu {
                target: Some(target),
                product: None,
                index: index_in(window.line_before()),
            });
        } else {
            push_new(&mut self.mentioned, processor);
        }
    }

    pub(super) fn product(&mut self, window: &Window) {
        if !window.matched.starts_with(char::is_uppercase) {
            return;
        }
        let line = window.line_before();
        // A CPU's name says nothing of whether its graphics are enabled.
        if line.ends_with("w/ ") || line.ends_with("with ") {
            return;
        }
        self.mark(Mark::AmdGpu);
        let keyword: String = window.matched.split_whitespace().collect();
        let Some(product) = product_at(&format!("{keyword}{}", window.after)) else {
            return;
        };
        let target = if squeeze(line).starts_with("marketingname:") {
            // rocminfo gives the target as the agent's name, a line or two above.
            let mut names = window
                .before
                .lines()
                .rev()
                .take(4)
                .filter_map(|line| line.trim_start().strip_prefix("Name:"));
            names.next().and_then(|name| target_at(name.trim_start()))
        } else {
            let line = window.line();
            let mut targets = targets_in(&line);
            let products = line.matches("Radeon").count() + line.matches("Instinct").count();
            targets
                .next()
                .filter(|_| targets.next().is_none() && products == 1)
        };
        self.add_gpu(LoggedGpu {
            target,
            product: Some(product),
            index: index_in(line),
        });
    }

    pub(super) fn model(&mut self, window: &Window) {
        let name = format!("{}{}", window.matched, window.after);
        // A list such as `MI200/MI300X` names what is supported.
        if window.before.ends_with('/') || window.word_after().contains('/') {
            return;
        }
        let brand = if name.starts_with("RX") {
            "Radeon"
        } else {
            "Instinct"
        };
        if let Some(product) = product_at(&format!("{brand} {name}")) {
            push_new(&mut self.mentioned, product.processor());
        }
    }

    /// Adds a GPU, or what it tells about one already seen. GPUs of one kind count once.
    fn add_gpu(&mut self, new: LoggedGpu) {
        let processors = |gpu: &LoggedGpu| {
            [
                gpu.target.map(TargetId::processor),
                gpu.product.map(|it| it.processor()),
            ]
        };
        let is_same = |old: &&mut LoggedGpu| match (old.product, new.product) {
            (Some(old), Some(new)) => old.processor() == new.processor(),
            _ => processors(old)
                .iter()
                .flatten()
                .any(|it| processors(&new).contains(&Some(*it))),
        };
        match self.gpus.iter_mut().find(is_same) {
            Some(old) => {
                // Keep the spelling that states features.
                let is_bare = |target: &TargetId| *target == TargetId::new(target.processor());
                old.target = old
                    .target
                    .filter(|it| !is_bare(it))
                    .or(new.target)
                    .or(old.target);
                old.product = old.product.or(new.product);
                old.index = old.index.or(new.index);
            }
            None => push_new(&mut self.gpus, new),
        }
    }
}

/// Whether another target stands next to this one, with only a list's punctuation between.
fn is_in_list(window: &Window) -> bool {
    let is_gap = |c: char| c.is_whitespace() || ",;'\"/".contains(c);
    let is_id = |c: char| c.is_ascii_alphanumeric() || ":+-".contains(c);
    let previous = window.line_before().trim_end_matches(is_gap);
    let previous = previous.rsplit(|c| !is_id(c)).next().unwrap_or_default();
    let next = window
        .line_after()
        .trim_start_matches(is_id)
        .trim_start_matches(is_gap);
    previous.starts_with("gfx") || next.starts_with("gfx")
}
