//! Things that a processor can or cannot do, by name.

use std::fmt;
use std::str::FromStr;

use crate::{ParseError, ParseErrorKind, closest};

macro_rules! capabilities {
    ($($variant:ident $name:literal $meaning:literal,)*) => {
        /// Something that a processor may have, to branch or filter on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Capability {
            $(#[doc = concat!("`", $name, "`: ", $meaning, ".")] $variant,)*
        }

        impl Capability {
            /// Every capability.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that it parses from and prints as.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// What it means, as a phrase that can follow "has".
            pub const fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning),* }
            }
        }
    };
}

capabilities! {
    Wave32 "wave32" "32-lane waves by default",
    Wave64 "wave64" "64-lane waves by default",
    Xnack "xnack" "a choice of xnack mode",
    Sramecc "sramecc" "a choice of sramecc mode",
    Matrix "matrix" "matrix cores (MFMA or WMMA)",
    Mfma "mfma" "MFMA matrix instructions",
    Wmma "wmma" "WMMA matrix instructions",
    Bf16 "bf16" "bf16 matrix instructions",
    Fp8 "fp8" "fp8 matrix instructions",
    Fp8Fnuz "fp8-fnuz" "fp8 in the fnuz encoding",
    Fp8Ocp "fp8-ocp" "fp8 in the OCP encoding",
    Fp4 "fp4" "fp4 and fp6 matrix instructions",
    Xf32 "xf32" "xf32 matrix instructions",
    Fp64Matrix "fp64-matrix" "fp64 matrix instructions",
    Dot "dot" "dot-product instructions",
    DotF16 "dot-f16" "an fp16 dot product into fp32",
    DotBf16 "dot-bf16" "a bf16 dot product into fp32",
    DotI8 "dot-i8" "an 8-bit integer dot product",
    DotFp8 "dot-fp8" "an fp8 dot product",
    AtomicPkF16 "atomic-pk-f16" "a packed fp16 atomic add on global memory",
    AtomicPkBf16 "atomic-pk-bf16" "a packed bf16 atomic add on global memory",
    DppBroadcast "dpp-broadcast" "the row_bcast modes of DPP",
    Permlane64 "permlane64" "v_permlane64, which swaps the halves of a 64-lane wave",
    WideBpermute "wide-bpermute" "a ds_bpermute that reaches every lane at every wave size",
    Bf16Trans "bf16-trans" "bf16 transcendental instructions",
    Tdm "tdm" "a tensor data mover",
}

impl FromStr for Capability {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let fold = |c: u8| {
            if c == b'_' {
                b'-'
            } else {
                c.to_ascii_lowercase()
            }
        };
        let same = |it: &&Self| it.name().bytes().eq(text.bytes().map(fold));
        Self::ALL.iter().find(same).copied().ok_or_else(|| {
            ParseError::new(ParseErrorKind::Capability, text, "is not a capability")
                .suggest(closest(text, Self::ALL.iter().map(|it| it.name())))
        })
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
