//! Reading a list as people write it.

use crate::{Family, Gpu, ParseError, ParseErrorKind, TargetId, TargetList, closest};

/// Reads target lists, with the context that `native` and family names need.
///
/// Targets are separated by `;`, `,` or white space, in any letter case. Quotes, brackets,
/// backslashes, `#` comments and `--offload-arch=` are skipped. A [`Family`] stands for its members.
///
/// ```
/// let device = "gfx90a:sramecc+:xnack-".parse()?;
/// let list = gfx_arch::ListParser::new().native([device]).parse("native;gfx942")?;
/// assert_eq!(list.to_string(), "gfx90a;gfx942");
/// # Ok::<(), gfx_arch::ParseError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ListParser {
    native: Vec<TargetId>,
    release: Option<(u32, u32)>,
}

impl ListParser {
    /// A parser with no devices, for which `native` is an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// The devices that `native` stands for. As with clang's `native`, their features are left out.
    #[must_use]
    pub fn native(mut self, devices: impl IntoIterator<Item = TargetId>) -> Self {
        self.native = devices
            .into_iter()
            .map(|it| it.processor().into())
            .collect();
        self
    }

    /// Gives families the members that they had in ROCm `major.minor`. A family that the release
    /// did not have keeps its newest members, so that a filter can say why they are dropped.
    #[must_use]
    pub fn release(mut self, major: u32, minor: u32) -> Self {
        self.release = Some((major, minor));
        self
    }

    /// The words of a list, each a slice of `text`.
    pub fn words(text: &str) -> impl Iterator<Item = &str> {
        let separates = |c: char| c.is_whitespace() || ";,\"'“”‘’[]()\\\u{feff}".contains(c);
        text.split(['\n', '\r'])
            .map(|line| {
                line.split_once('#')
                    .map_or(line, |(before, _comment)| before)
            })
            .flat_map(move |line| line.split(separates))
            .map(|word| word.strip_prefix("--offload-arch=").unwrap_or(word))
            .filter(|word| !word.is_empty())
    }

    /// Whether a list says `native`, so that a caller looks for devices only when it must.
    pub fn wants_devices(text: &str) -> bool {
        Self::words(text).any(is_native)
    }

    /// Reads a list, which may be empty. The error is about the first word that is not understood.
    pub fn parse(&self, text: &str) -> Result<TargetList, ParseError> {
        let mut targets = Vec::new();
        for word in Self::words(text) {
            if is_native(word) {
                if self.native.is_empty() {
                    let problem = "stands for this machine's GPUs, and none was found";
                    return Err(ParseError::new(ParseErrorKind::Native, word, problem));
                }
                targets.extend(&self.native);
            } else if let Some(family) = Family::new(word) {
                targets.extend(&self.members(family));
            } else {
                targets.push(TargetId::parse_checked(word).map_err(|error| improve(error, word))?);
            }
        }
        Ok(targets.into_iter().collect())
    }

    fn members(&self, family: Family) -> TargetList {
        self.release
            .map(|(major, minor)| family.members_in(major, minor).collect::<TargetList>())
            .filter(|members| !members.is_empty())
            .unwrap_or_else(|| family.members().collect())
    }
}

fn is_native(word: &str) -> bool {
    word.eq_ignore_ascii_case("native")
}

/// Widens the suggestion to what else a list can hold, and to the target of a product name.
fn improve(error: ParseError, word: &str) -> ParseError {
    if error.suggestion().is_some() || error.kind() != ParseErrorKind::Target {
        return error;
    }
    let others = Family::all().map(Family::name).chain(["native"]);
    let meant = closest(word, others)
        .map(str::to_owned)
        .or_else(|| Some(word.parse::<Gpu>().ok()?.target().to_string()))
        // File names write a feature with a dash: gfx90a-xnack-.
        .or_else(|| {
            Some(
                word.replacen('-', ":", 1)
                    .parse::<TargetId>()
                    .ok()?
                    .to_string(),
            )
        });
    error.suggest(meant)
}
