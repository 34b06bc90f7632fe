use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;

/// The fields of an `amdhsa.kernels` entry that are read.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct KernelMetadata {
    #[serde(rename = ".name")]
    name: Option<String>,
    #[serde(rename = ".symbol")]
    symbol: Option<String>,
    #[serde(rename = ".kind")]
    kind: Option<String>,
    #[serde(rename = ".wavefront_size")]
    wave_size: Option<u32>,
    #[serde(rename = ".sgpr_count")]
    sgprs: Option<u32>,
    #[serde(rename = ".vgpr_count")]
    vgprs: Option<u32>,
    #[serde(rename = ".agpr_count")]
    agprs: Option<u32>,
    #[serde(rename = ".sgpr_spill_count")]
    sgpr_spills: Option<u32>,
    #[serde(rename = ".vgpr_spill_count")]
    vgpr_spills: Option<u32>,
    #[serde(rename = ".group_segment_fixed_size")]
    lds_bytes: Option<u32>,
    #[serde(rename = ".private_segment_fixed_size")]
    scratch_bytes: Option<u32>,
    #[serde(rename = ".kernarg_segment_size")]
    kernarg_bytes: Option<u32>,
    #[serde(rename = ".max_flat_workgroup_size")]
    max_workgroup_size: Option<u32>,
    #[serde(rename = ".args", default, deserialize_with = "explicit_bytes")]
    explicit_bytes: Option<u32>,
}

/// Reduces the list of arguments to where the last one that the caller passes ends.
fn explicit_bytes<'de, D: serde::Deserializer<'de>>(list: D) -> Result<Option<u32>, D::Error> {
    #[derive(Deserialize)]
    struct Argument<'a> {
        #[serde(rename = ".offset", default)]
        offset: u32,
        #[serde(rename = ".size", default)]
        size: u32,
        #[serde(rename = ".value_kind", default)]
        kind: &'a str,
    }
    let arguments = Vec::<Argument>::deserialize(list)?;
    let explicit = arguments
        .iter()
        .filter(|it| !it.kind.starts_with("hidden_"));
    Ok(Some(
        explicit
            .map(|it| it.offset.saturating_add(it.size))
            .max()
            .unwrap_or(0),
    ))
}

/// A kernel and its resources, from the code object's metadata. What that omits is `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel(pub(crate) KernelMetadata);

/// Text that refuses to grow past a bound: a short mangled name can expand exponentially.
struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > 1 << 16 {
            Err(fmt::Error)
        } else {
            Ok(())
        }
    }
}

/// A symbol as the source spells it, or as it is if it does not demangle.
#[doc(hidden)]
pub fn demangle(name: &str) -> Cow<'_, str> {
    let mut text = Bounded(String::new());
    let demangled = name.starts_with("_Z")
        && cpp_demangle::Symbol::new(name).is_ok_and(|symbol| {
            symbol
                .structured_demangle(&mut text, &Default::default())
                .is_ok()
        });
    if demangled {
        Cow::Owned(text.0)
    } else {
        Cow::Borrowed(name)
    }
}

impl Kernel {
    /// The name by which it is launched, mangled if it is C++.
    pub fn name(&self) -> &str {
        let symbol = self
            .0
            .symbol
            .as_deref()
            .map(|symbol| symbol.trim_end_matches(".kd"));
        self.0.name.as_deref().or(symbol).unwrap_or_default()
    }

    /// The name as the source spells it, or [`name`](Self::name) if that does not demangle.
    pub fn demangled_name(&self) -> Cow<'_, str> {
        demangle(self.name())
    }

    /// Whether HIP launches it unasked, when it loads or unloads the code object.
    #[doc(hidden)]
    pub fn is_init_or_fini(&self) -> bool {
        matches!(self.0.kind.as_deref(), Some("init" | "fini"))
    }

    /// Lanes per wave: 32 or 64.
    pub fn wave_size(&self) -> Option<u32> {
        self.0.wave_size
    }

    /// Scalar registers per wave.
    pub fn sgprs(&self) -> Option<u32> {
        self.0.sgprs
    }

    /// Vector registers per lane. From gfx90a on, that includes the accumulation registers.
    pub fn vgprs(&self) -> Option<u32> {
        self.0.vgprs
    }

    /// Accumulation registers per lane.
    pub fn agprs(&self) -> Option<u32> {
        self.0.agprs
    }

    /// Scalar registers spilled.
    pub fn sgpr_spills(&self) -> Option<u32> {
        self.0.sgpr_spills
    }

    /// Vector registers spilled.
    pub fn vgpr_spills(&self) -> Option<u32> {
        self.0.vgpr_spills
    }

    /// Static LDS per workgroup, in bytes.
    pub fn lds_bytes(&self) -> Option<u32> {
        self.0.lds_bytes
    }

    /// Static scratch memory per lane, in bytes.
    pub fn scratch_bytes(&self) -> Option<u32> {
        self.0.scratch_bytes
    }

    /// The size of its arguments, hidden ones included, in bytes.
    pub fn kernarg_bytes(&self) -> Option<u32> {
        self.0.kernarg_bytes
    }

    /// The size of the arguments that the caller passes, in bytes.
    pub fn explicit_kernarg_bytes(&self) -> Option<u32> {
        self.0.explicit_bytes
    }

    /// The largest workgroup that it can be launched with, in lanes.
    pub fn max_workgroup_size(&self) -> Option<u32> {
        self.0.max_workgroup_size
    }
}
