//! Finds the targets, features, PCI ids and names in one line, whichever tool printed it.

use super::names::meanings;
use super::parts::Parts;
use super::words::{self, Word};
use crate::{Feature, Gpu, ParseError, ParseErrorKind, Processor, Product, TargetId};

const AMD: u16 = 0x1002;
/// The PCI ids of NVIDIA, of Intel, and of AMD's chipsets.
const OTHER_IDS: &[u16] = &[0x10de, 0x8086, 0x1022];
#[rustfmt::skip]
const OTHER_MAKERS: &[&str] = &["nvidia", "geforce", "gtx", "rtx", "quadro", "intel", "llvmpipe"];
/// Other functions of a card or a processor, which `lspci` also calls by the chip's name.
#[rustfmt::skip]
const OTHER_FUNCTIONS: &[&str] = &["audio", "usb", "bridge", "upstream", "downstream", "coprocessor", "npu", "dummy", "iommu", "complex", "fabric"];
/// What follows these is the board maker's id.
const SUBSYSTEM: &[&str] = &["subsystem", "subvendor", "subdevice", "sdevice"];
/// A model's number after one of these belongs to another series: `Radeon HD 7600M`, `Ryzen 5 5600XT`.
#[rustfmt::skip]
const OTHER_SERIES: &[&str] = &["hd", "firepro", "firegl", "ryzen", "athlon", "epyc", "threadripper"];
/// Words that make another model of a name. Those that start with `x` are told apart.
const SUFFIXES: &[&str] = &["m", "s", "d", "gre", "se"];
/// No name has more words, with its brand.
const MAX_WORDS: usize = 8;

/// What a line is about.
pub(super) enum Line {
    /// An AMD GPU, or with no parts, nothing that is known.
    Gpu(Parts),
    /// A device that is none. The words complete a sentence about the line.
    Other(&'static str),
}

struct Reader<'a> {
    /// The line as it was written.
    text: &'a str,
    words: Vec<Word<'a>>,
    found: Parts,
    /// The word after the last name, and after the last target or feature.
    name_end: Option<usize>,
    target_end: Option<usize>,
    has_colon: bool,
    is_ati: bool,
}

pub(super) fn read(text: &str) -> Result<Line, ParseError> {
    let plain = words::plain(text);
    let mut words = words::split(&plain);
    let subsystem = words.iter().position(|it| SUBSYSTEM.contains(&it.text));
    words.truncate(subsystem.filter(|&at| at > 0).unwrap_or(words.len()));
    if let Some(problem) = other_device(&plain, &words) {
        return Ok(Line::Other(problem));
    }
    let mut reader = Reader {
        text,
        has_colon: plain.contains(':'),
        is_ati: words.iter().any(|it| it.text == "ati"),
        words,
        found: Parts::default(),
        name_end: None,
        target_end: None,
    };
    let (mut at, mut unsigned) = (0, None);
    while let Some(word) = reader.words.get(at).copied() {
        let feature = Feature::ALL.iter().find(|it| it.name() == word.text);
        let taken = match feature {
            Some(&feature) => {
                unsigned = unsigned.or(reader.feature(at, feature).is_none().then_some(feature));
                None
            }
            // ollama lists the targets that it was built for beside the GPU's.
            None if matches!(word.text, "types" | "supported")
                && reader.word(at + 1).gap.contains('[') =>
            {
                (2..reader.words.len() - at).find(|&len| reader.word(at + len).gap.contains(']'))
            }
            None if word.text.starts_with("gfx") => reader.target(at)?,
            None if subsystem == Some(0) => reader.name(at),
            None => reader.pci(at).or_else(|| reader.name(at)),
        };
        at += taken.unwrap_or(1);
    }
    match unsigned.filter(|_| !reader.found.parts.is_empty()) {
        Some(feature) => {
            let problem =
                format!("does not say whether {feature} is on; write {feature}+ or {feature}-");
            Err(ParseError::new(ParseErrorKind::Feature, text, problem))
        }
        None => Ok(Line::Gpu(reader.found)),
    }
}

fn other_device(line: &str, words: &[Word<'_>]) -> Option<&'static str> {
    let has = |set: &[&str]| words.iter().any(|it| set.contains(&it.text));
    let vendor = words.windows(2).find_map(|pair| {
        let is_known =
            |id: &u16| *id == AMD || (OTHER_IDS.contains(id) && pair[1].hex(4).is_some());
        match pair[0].text {
            "ven" => pair[1].hex(4),
            _ => pair[0].hex(4).filter(is_known),
        }
    });
    // `lspci` calls the maker of chipsets `[AMD]`, and that of GPUs `[AMD/ATI]`.
    if has(OTHER_FUNCTIONS) || line.contains("inc. [amd]") {
        Some("is an audio function, a bridge or the like, and not the GPU")
    } else if has(OTHER_MAKERS) || vendor.is_some_and(|it| it != AMD) {
        Some("names a device that is no AMD GPU")
    } else {
        None
    }
}

/// Each method reads what starts at a word, and gives the number of words that it took.
impl<'a> Reader<'a> {
    fn word(&self, at: usize) -> Word<'a> {
        self.words.get(at).copied().unwrap_or_default()
    }

    fn before(&self, at: usize, distance: usize) -> &'a str {
        self.word(at.wrapping_sub(distance)).text
    }

    fn feature(&mut self, at: usize, feature: Feature) -> Option<usize> {
        let is_on = match self.word(at).after().as_bytes() {
            [_, next, ..] if next.is_ascii_alphanumeric() => return None,
            [sign @ (b'+' | b'-'), ..] => *sign == b'+',
            _ => return None,
        };
        self.found.features.push((feature, is_on.into()));
        self.target_end = Some(at + 1);
        Some(1)
    }

    fn target(&mut self, at: usize) -> Result<Option<usize>, ParseError> {
        let word = self.word(at);
        let digits = &word.text[3..];
        let by_version = |digits: &str| Processor::from_kfd_version(digits.parse().ok()?);
        let (processor, len) = if word.rest.starts_with("gfx_target_version") {
            (by_version(self.word(at + 3).text), 4)
        } else if let Some(len) = [3, 2]
            .into_iter()
            .find(|&len| Processor::new(self.span(at, len)).is_some())
        {
            (Processor::new(self.span(at, len)), len)
        } else if digits.len() < 3 || digits == "000" || digits.starts_with(char::is_alphabetic) {
            // A generation, the CPU of `rocm_agent_enumerator`, or a word such as `gfxclk`.
            (None, 1)
        } else {
            // rocm-smi leaves one zero out of KFD's number: `gfx9010` is gfx90a, and `gfx11001` gfx1101.
            let (major, rest) = digits.split_at(digits.len() - 3);
            let is_smi = self.before(at, 1) == "version" && rest.starts_with('0');
            let known = |it: Option<Processor>| it.filter(|it| it.is_known());
            let mended = known(by_version(&format!("{major}0{rest}"))).filter(|_| is_smi);
            let processor = match known(Processor::new(word.text)).or(mended) {
                Some(processor) => processor,
                None => TargetId::parse_checked(word.text)?.processor(),
            };
            (Some(processor), 1)
        };
        let Some(processor) = processor else {
            return Ok(None);
        };
        // A mistyped feature must not pass for one more word of the line.
        let mut attached = (at + len..).map(|at| self.word(at)).take_while(|it| {
            matches!(it.gap, ":" | "+:" | "-:") && it.text.starts_with(char::is_alphabetic)
        });
        if attached.any(|word| Feature::ALL.iter().all(|it| it.name() != word.text)) {
            let problem = "has a feature other than sramecc+, sramecc-, xnack+ and xnack-";
            return Err(ParseError::new(ParseErrorKind::Feature, self.text, problem));
        }
        self.found.add(vec![processor.into()]);
        self.target_end = Some(at + len);
        Ok(Some(len))
    }

    /// The text of `len` words, or nothing if the line ends before.
    fn span(&self, at: usize, len: usize) -> &'a str {
        let first = self.word(at).rest;
        let last = self.words.get(at + len - 1);
        last.map_or("", |last| &first[..first.len() - last.after().len()])
    }

    fn pci(&mut self, at: usize) -> Option<usize> {
        let (word, next) = (self.word(at), self.word(at + 1));
        let labels = (self.before(at, 2), self.before(at, 1));
        if matches!(labels, (_, "rev" | "revision") | ("rev", "id")) {
            self.found.revision = Some(word.hex(2)? as u8);
            return Some(1);
        }
        let is_prefixed = word.text.starts_with("0x");
        let known = |device: &u16| Gpu::from_pci(*device, None).is_some();
        let device = match labels {
            // llama.cpp repeats the target as a number: `gfx1310 (0x1310)`.
            _ if self.target_end == Some(at) => None,
            (_, "1002" | "0x1002" | "dev" | "did") => word.hex(4),
            ("device" | "chip" | "pci" | "dev", "id") | (_, "deviceid") => {
                word.hex(4).filter(known).or(word.text.parse().ok())
            }
            // What lspci and HIP call a device whose name they lack.
            (_, "device")
                if self.is_ati || at == 1 || self.word(at - 1).gap.contains([':', '=']) =>
            {
                word.hex(4)
            }
            (_, "model" | "series" | "name") if is_prefixed => word.hex(4),
            _ if is_prefixed && (!self.has_colon || self.word(0).text == "device") => word.hex(4),
            // A `modalias` file.
            _ => words::hex(word.text.strip_prefix("v00001002d0000")?.get(..4)?, 4),
        }?;
        let gpu = Gpu::from_pci(device, None)?;
        if next.gap == ":" {
            self.found.revision = next.hex(2).map(|it| it as u8);
        }
        // Without a revision, the id stands for all of its products.
        let products = Product::with_pci_device(device).map(|it| Gpu::new(gpu.target(), Some(it)));
        self.found
            .add(products.chain([gpu.processor().into()]).collect());
        Some(1)
    }

    fn name(&mut self, at: usize) -> Option<usize> {
        let goes_on = |&len: &usize| {
            let (last, next) = (self.before(at + len, 1), self.word(at + len));
            // In a table's row, `RX 570 0` is no RX 5700.
            let is_digit = |text: &str| text.ends_with(|c: char| c.is_ascii_digit());
            next.is_joined() && !(is_digit(last) && is_digit(next.text) && next.text.len() == 1)
        };
        let most = 1 + (1..MAX_WORDS).take_while(goes_on).count();
        let (len, name, mut meanings) = (1..=most).rev().find_map(|len| {
            let name = without_count(self.span(at, len));
            let meanings = meanings(name);
            (!meanings.is_empty()).then_some((len, name, meanings))
        })?;
        let next = self.word(at + len);
        let is_listed = self.name_end == Some(at) && self.word(at).gap.trim() == "/";
        let is_chip = matches!(self.before(at, 1), "ati" | "radv" | "radeonsi")
            && meanings.iter().any(|it| it.product().is_none());
        if is_chip
            || !(is_listed || self.is_product(at, name))
            || (next.is_joined() && is_suffix(name, next.text))
        {
            meanings.retain(|it| it.product().is_none());
        }
        // ASUS sells boards as Strix and as Phoenix.
        if meanings.is_empty() || (len == 1 && self.is_board(at)) {
            return Some(len);
        }
        self.found.add(meanings);
        self.found.parts.last_mut()?.is_listed = is_listed || next.gap.trim() == "/";
        self.name_end = Some(at + len);
        Some(len)
    }

    /// Whether text that reads as a product's name is one, and no number or word of the line.
    fn is_product(&self, at: usize, name: &str) -> bool {
        let follows =
            |set: &[&str], reach| (1..=reach).any(|it| set.contains(&self.before(at, it)));
        let is_branded = ["radeon", "rx", "instinct", "ryzen"]
            .iter()
            .any(|it| name.contains(it));
        let is_amount = name
            .trim_end_matches(['m', 's', ' '])
            .bytes()
            .all(|it| it.is_ascii_digit());
        let is_introduced = at == 0 || follows(&["gpu", "igpu", "my", "on", "w", "with"], 1);
        match () {
            () if is_branded => true,
            () if follows(OTHER_SERIES, 3) || follows(&["pro"], 1) => false,
            // `9070 16GB`
            () if !name.contains(char::is_alphabetic) => {
                at == 0
                    && self.words.last().is_some_and(|it| it.text.ends_with("gb"))
                    && self.words.len() <= 3
            }
            () if is_amount => is_introduced,
            () => name.contains(|c: char| !c.is_ascii_alphabetic()) || name.starts_with("vega"),
        }
    }

    fn is_board(&self, at: usize) -> bool {
        let is_asus = |distance| matches!(self.before(at, distance), "asus" | "rog");
        matches!(self.word(at).text, "strix" | "phoenix") && (is_asus(1) || is_asus(2))
    }
}

/// Whether `next` makes another model of `name`, which is then not known: `RX 9070 XTX`.
fn is_suffix(name: &str, next: &str) -> bool {
    let is_letters = next.bytes().all(|it| it.is_ascii_alphabetic());
    SUFFIXES.contains(&next)
        || (next.starts_with('x') && is_letters && (2..=3).contains(&next.len()) && next != "xfx")
        || (matches!(next, "mobile" | "laptop")
            && name.contains("rx")
            && !name.ends_with(['m', 's']))
        || (name.ends_with("vega") && next.parse::<u8>().is_ok())
}

/// Drops the `8x` of `8xMI300X`.
fn without_count(name: &str) -> &str {
    match name.as_bytes() {
        [b'1'..=b'9', b'x', next, ..] if next.is_ascii_alphanumeric() => &name[2..],
        _ => name,
    }
}
