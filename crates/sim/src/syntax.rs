//! The text of one instruction, split into its mnemonic, operands and modifiers.

use std::cell::Cell;
use std::ops::Range;

use crate::wave::{
    ACCUMULATORS, EXEC, FLAT_SCRATCH, M0, PRIVATE_BASE, SCC, SHARED_BASE, TTMP, VCC,
};

/// What an operand names.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// The first of some vector or accumulation registers.
    Vector(usize),
    /// The first of some scalar registers.
    Scalar(usize),
    Integer(i64),
    /// An inline constant, whose bits depend on the type that the instruction reads.
    Float(f64),
    /// `null` or `off`: reads as zero and discards what is written.
    Nothing,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Operand {
    pub(crate) place: Place,
    /// How many registers it spans.
    pub(crate) count: usize,
    /// For `v0.l` and `v0.h`, whether it is the high half.
    pub(crate) high: Option<bool>,
    pub(crate) neg: bool,
    pub(crate) abs: bool,
    pub(crate) sext: bool,
}

impl Operand {
    pub(crate) fn new(place: Place, count: usize) -> Self {
        Self {
            place,
            count,
            high: None,
            neg: false,
            abs: false,
            sext: false,
        }
    }

    fn parse(word: &str) -> Option<Self> {
        let inside = |open, close| word.strip_prefix(open)?.strip_suffix(close);
        if let Some(value) = integer(inside("lit(", ")").unwrap_or(word)) {
            return Some(Self::new(Place::Integer(value), 0));
        }
        if word.contains('.')
            && let Ok(value) = word.parse()
        {
            return Some(Self::new(Place::Float(value), 0));
        }
        if let Some(inner) = inside("neg(", ")").or_else(|| word.strip_prefix('-')) {
            return Some(Self {
                neg: true,
                ..Self::parse(inner)?
            });
        }
        if let Some(inner) = inside("abs(", ")").or_else(|| inside("|", "|")) {
            return Some(Self {
                abs: true,
                ..Self::parse(inner)?
            });
        }
        if let Some(inner) = inside("sext(", ")") {
            return Some(Self {
                sext: true,
                ..Self::parse(inner)?
            });
        }
        if let Some((register, half @ ("l" | "h"))) = word.split_once('.') {
            return Some(Self {
                high: Some(half == "h"),
                ..Self::parse(register)?
            });
        }
        let (place, count) = match word {
            "null" | "off" => (Place::Nothing, 0),
            "vcc" => (Place::Scalar(VCC), 2),
            "vcc_lo" => (Place::Scalar(VCC), 1),
            "vcc_hi" => (Place::Scalar(VCC + 1), 1),
            "exec" => (Place::Scalar(EXEC), 2),
            "exec_lo" => (Place::Scalar(EXEC), 1),
            "exec_hi" => (Place::Scalar(EXEC + 1), 1),
            "m0" => (Place::Scalar(M0), 1),
            "src_scc" => (Place::Scalar(SCC), 1),
            "flat_scratch" => (Place::Scalar(FLAT_SCRATCH), 2),
            "flat_scratch_lo" => (Place::Scalar(FLAT_SCRATCH), 1),
            "flat_scratch_hi" => (Place::Scalar(FLAT_SCRATCH + 1), 1),
            "src_shared_base" => (Place::Integer(SHARED_BASE as i64), 0),
            "src_private_base" => (Place::Integer(PRIVATE_BASE as i64), 0),
            "src_shared_limit" => (Place::Integer(SHARED_BASE as i64 | 0xffff_ffff), 0),
            "src_private_limit" => (Place::Integer(PRIVATE_BASE as i64 | 0xffff_ffff), 0),
            _ => registers(word)?,
        };
        Some(Self::new(place, count))
    }

    pub(crate) fn vector(&self) -> Option<usize> {
        match self.place {
            Place::Vector(first) => Some(first),
            _ => None,
        }
    }

    pub(crate) fn scalar(&self) -> Option<usize> {
        match self.place {
            Place::Scalar(first) => Some(first),
            _ => None,
        }
    }

    pub(crate) fn integer(&self) -> Option<i64> {
        match self.place {
            Place::Integer(value) => Some(value),
            _ => None,
        }
    }
}

/// Reads `v3`, `s[4:7]` and the like.
fn registers(word: &str) -> Option<(Place, usize)> {
    let (file, numbers) = word.split_at(word.find(|c: char| !c.is_ascii_lowercase())?);
    let numbers = numbers.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
    let (place, size) = match file {
        "v" => (Place::Vector(first), 256),
        "a" => (Place::Vector(ACCUMULATORS + first), 256),
        "s" => (Place::Scalar(first), VCC),
        "ttmp" => (Place::Scalar(TTMP + first), 16),
        _ => return None,
    };
    (first <= last && last < size).then(|| (place, last - first + 1))
}

pub(crate) fn integer(word: &str) -> Option<i64> {
    let (sign, digits) = word
        .strip_prefix('-')
        .map_or((1, word), |digits| (-1, digits));
    let value = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    Some((value.ok()? as i64).wrapping_mul(sign))
}

/// One instruction. It remembers which modifiers its decoder has asked for, so that one that
/// nobody understood makes the instruction unknown instead of being ignored.
pub(crate) struct Syntax<'a> {
    /// The mnemonic without the suffix that names its encoding.
    pub(crate) name: &'a str,
    pub(crate) operands: Vec<Operand>,
    modifiers: Vec<(&'a str, Cell<bool>)>,
}

impl<'a> Syntax<'a> {
    pub(crate) fn parse(text: &'a str) -> Self {
        let (mut name, rest) = text.split_once(' ').unwrap_or((text, ""));
        for encoding in ["_dpp", "_sdwa", "_e32", "_e64"] {
            name = name.strip_suffix(encoding).unwrap_or(name);
        }
        let mut depth = 0;
        let words = rest.split(|c| {
            depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
            depth == 0 && matches!(c, ' ' | ',')
        });
        let (mut operands, mut modifiers) = (Vec::new(), Vec::new());
        for word in words.filter(|word| !word.is_empty()) {
            match Operand::parse(word) {
                Some(operand) => operands.push(operand),
                None => modifiers.push((word, Cell::new(false))),
            }
        }
        Self {
            name,
            operands,
            modifiers,
        }
    }

    fn take<T>(&self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        self.modifiers
            .iter()
            .find_map(|(word, taken)| read(word).inspect(|_| taken.set(true)))
    }

    /// Whether a modifier such as `clamp` is there.
    pub(crate) fn flag(&self, name: &str) -> bool {
        self.take(|word| (word == name).then_some(())).is_some()
    }

    /// The value of `name:value` or `name(value)`.
    pub(crate) fn value(&self, name: &str) -> Option<&'a str> {
        self.take(|word| value_of(word, name))
    }

    pub(crate) fn number(&self, name: &str) -> Option<i64> {
        self.take(|word| integer(value_of(word, name)?))
    }

    /// The numbers of `name:[0,1,0]`.
    pub(crate) fn list(&self, name: &str) -> Option<Vec<usize>> {
        self.take(|word| {
            let items = value_of(word, name)?.trim_matches(['[', ']']).split(',');
            items.map(|item| item.parse().ok()).collect()
        })
    }

    /// The bits of `name:[0,1,0]`, with `default` for those left out.
    pub(crate) fn bits(&self, name: &str, default: bool) -> [bool; 4] {
        let list = self.list(name).unwrap_or_default();
        std::array::from_fn(|index| list.get(index).map_or(default, |&bit| bit == 1))
    }

    /// Accepts the modifiers that steer caches, which the simulator does not have.
    pub(crate) fn ignore_cache_policy(&self) {
        for name in ["glc", "slc", "dlc", "sc0", "sc1", "nt", "scc", "nv"] {
            self.flag(name);
        }
        self.value("th");
        self.value("scope");
    }

    pub(crate) fn ignore_modifiers(&self) {
        self.modifiers.iter().for_each(|(_, taken)| taken.set(true));
    }

    pub(crate) fn is_understood(&self) -> bool {
        self.modifiers.iter().all(|(_, taken)| taken.get())
    }

    /// The vector registers of an operand.
    pub(crate) fn rows(&self, index: usize) -> Option<Range<usize>> {
        let operand = self.operands.get(index)?;
        operand.vector().map(|first| first..first + operand.count)
    }
}

fn value_of<'a>(word: &'a str, name: &str) -> Option<&'a str> {
    let rest = word.strip_prefix(name)?;
    rest.strip_prefix(':')
        .or_else(|| rest.strip_prefix('(')?.strip_suffix(')'))
}
