//! From what people paste to GPUs: a name, a list, a tool's line or its whole output.

mod line;
mod names;
mod output;
mod parts;
mod words;

use std::str::FromStr;

use crate::data::chips::CHIPS;
use crate::{Feature, Gpu, ParseError, ParseErrorKind, Setting, TargetId, TargetList};
use line::Line;
use parts::Parts;

/// What `rocm_agent_enumerator` prints for the CPU.
const CPU: &str = "gfx000";

impl FromStr for Gpu {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let has = |set: &[u8]| text.bytes().any(|it| set.contains(&it));
        let may_be_list = has(b",;\n\r") || (text.starts_with("gfx") && has(b" "));
        if !may_be_list {
            return one(text);
        }
        let mut parts = Parts::default();
        for gpu in Self::parse_list(text)? {
            parts.add(vec![gpu]);
            let settings = Feature::ALL
                .iter()
                .map(|&it| (it, gpu.target().setting(it)));
            parts
                .features
                .extend(settings.filter(|it| it.1 != Setting::Any));
        }
        parts.gpu(trim(text))
    }
}

impl Gpu {
    /// The GPUs of a list, in its order, or of a tool's output. There is at least one.
    ///
    /// Commas, semicolons and line breaks separate names. A tool's line is one GPU, whatever commas
    /// it has. In a tool's output, other devices are passed over, and neighbours of one target count once.
    ///
    /// ```
    /// use gfx_arch::Gpu;
    ///
    /// assert_eq!(Gpu::parse_list("MI300X,MI300X")?.len(), 2);
    /// let line = "Device 0: AMD Radeon RX 7900 XTX, gfx1100 (0x1100), VMM: no, Wave Size: 32";
    /// assert_eq!(Gpu::parse_list(line)?, ["7900xtx".parse()?]);
    /// # Ok::<(), gfx_arch::ParseError>(())
    /// ```
    pub fn parse_list(text: &str) -> Result<Vec<Self>, ParseError> {
        let text = trim(text);
        let lines = text.split(['\n', '\r']).map(trim);
        let lines: Vec<_> = lines.filter(|it| !it.is_empty()).collect();
        let listed = lines.iter().filter(|it| !it.starts_with('#'));
        let mut gpus = Vec::new();
        match lines[..] {
            [line] if is_labelled(line) => gpus.push(one(line)?),
            _ if listed.clone().any(|it| is_labelled(it)) => gpus = output::gpus(&lines)?,
            _ => {
                for item in listed.flat_map(|line| items(line.trim_end_matches([',', ';', '\\']))) {
                    gpus.extend(list_item(item)?);
                }
            }
        }
        match gpus.is_empty() {
            true => Err(names::unknown(text)),
            false => Ok(gpus),
        }
    }

    /// The GPU that a name and nothing else means, as `parse` gives it, without the cost of an error.
    #[doc(hidden)]
    pub fn named(text: &str) -> Option<Self> {
        of_meanings(text, names::meanings(text))?.ok()
    }

    /// The names that mean a chip and no product, such as `Strix Halo`.
    #[doc(hidden)]
    pub fn code_names() -> impl Iterator<Item = &'static str> {
        CHIPS.iter().flat_map(|it| it.names).copied()
    }
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\0'))
}

fn of_meanings(text: &str, meanings: Vec<Gpu>) -> Option<Result<Gpu, ParseError>> {
    match meanings[..] {
        [] => None,
        [gpu] => Some(Ok(gpu)),
        _ => {
            let mut parts = Parts::default();
            parts.add(meanings);
            Some(parts.gpu(text))
        }
    }
}

/// The GPU of a name or of one line.
fn one(text: &str) -> Result<Gpu, ParseError> {
    let text = trim(text);
    let prefix = text.get(..3).unwrap_or_default();
    let is_id = |it: u8| it.is_ascii_alphanumeric() || b":+-".contains(&it);
    if prefix.eq_ignore_ascii_case("gfx") && text.bytes().all(is_id) {
        return TargetId::parse_checked(text).map(Gpu::from);
    }
    // Four digits alone are a model number first, and only then a PCI id.
    let pci = || bare_pci(text).and_then(|(device, revision)| Gpu::from_pci(device, revision));
    if (text.as_bytes().contains(&b':') || prefix.starts_with("0x"))
        && let Some(gpu) = pci()
    {
        return Ok(gpu);
    }
    if let Some(found) = of_meanings(text, names::meanings(text)).or_else(|| pci().map(Ok)) {
        return found;
    }
    match line::read(text)? {
        Line::Other(problem) => Err(ParseError::new(ParseErrorKind::Gpu, text, problem)),
        Line::Gpu(parts) if parts.parts.is_empty() => Err(names::unknown(text)),
        Line::Gpu(parts) => parts.gpu(text),
    }
}

/// Device and revision of `744c`, `0x744C`, `1002:744c`, `[1002:744c]` or `1002:744c:c8`.
fn bare_pci(text: &str) -> Option<(u16, Option<u8>)> {
    let mut parts = text.trim_matches(['[', ']']).split(':');
    let mut device = words::hex(parts.next()?, 4)?;
    if device == 0x1002 {
        device = words::hex(parts.next()?, 4)?;
    }
    let revision = match parts.next() {
        Some(part) => Some(u8::try_from(words::hex(part, 2)?).ok()?),
        None => None,
    };
    parts.next().is_none().then_some((device, revision))
}

/// Whether a line has a tool's labels or columns, so that its commas separate no GPUs.
fn is_labelled(line: &str) -> bool {
    let line = line.split_once(" #").map_or(line, |it| it.0);
    let line = words::plain(line).replace("--offload-arch=", "");
    // The rows of rocm-smi's and amd-smi's `--csv` start with `card0` and `0`.
    let first = line.split_once(',').map_or("", |it| it.0);
    let index = first.strip_prefix("card").unwrap_or(first);
    line.contains(": ") || line.contains(['=', '|']) || index.parse::<u8>().is_ok()
}

/// Splits at the commas that are not in brackets, nor in `Advanced Micro Devices, Inc.`
fn items(line: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, byte) in line.bytes().enumerate() {
        let is_company = || {
            let rest = line[at + 1..].trim_start().get(..3);
            rest.is_some_and(|it| it.eq_ignore_ascii_case("inc"))
        };
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            b'#' if line[..at].ends_with(' ') => break,
            b',' if depth == 0 && !is_company() => {
                items.push(&line[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    items.push(&line[start..]);
    items
}

/// What stands between two commas: a GPU, or targets as a build lists them.
fn list_item(item: &str) -> Result<Vec<Gpu>, ParseError> {
    let without_cpu = item.replace(CPU, "").replace(&CPU.to_uppercase(), "");
    let error = match without_cpu.parse::<TargetList>() {
        Ok(_) if trim(item).is_empty() => return Err(names::unknown(item)),
        Ok(list) => return Ok(list.iter().map(Gpu::from).collect()),
        Err(error) => error,
    };
    if item.contains(';') {
        return item.split(';').map(one).collect();
    }
    // In `gfx942 gxf90a` the second word is a slip, and not the rest of a line.
    let is_slip = error.suggestion().is_some_and(|it| it.starts_with("gfx"))
        && Gpu::named(error.input()).is_none()
        && trim(item).starts_with("gfx")
        && !item.contains('(');
    match is_slip {
        true => Err(error),
        false => one(item).map(|gpu| vec![gpu]),
    }
}
