//! The id of a bundle entry: `kind-arch-vendor-os[-environment]-target`.

use crate::{Foreign, Target};

#[derive(Debug, PartialEq)]
pub(crate) enum EntryId {
    Host,
    Foreign(Foreign),
    Amd {
        target: Target,
        /// Whether HIP considers entries of this kind.
        is_hip: bool,
        /// Whether its kind is `hip` or `hcc`, and not `hipv4`.
        is_old_kind: bool,
        /// Whether the triple lacks its fourth field, as ROCm 4.0 wrote it.
        is_short: bool,
        /// Whether that field is filled in, as in `amdhsa-unknown-gfx942`.
        names_environment: bool,
    },
    Unknown,
}

impl EntryId {
    pub(crate) fn parse(id: &str) -> Self {
        let (kind, rest) = id
            .trim_end_matches('\0')
            .split_once('-')
            .unwrap_or((id, ""));
        let is_amd = rest.starts_with("amdgcn")
            || rest.starts_with("amdgpu")
            || rest.starts_with("spirv64-amd-");
        if kind == "host" {
            Self::Host
        } else if is_amd {
            // The processor can contain dashes, and the triple has three or four fields.
            let start = ["-gfx", "-amdgcnspirv"]
                .iter()
                .find_map(|processor| rest.find(processor));
            let (triple, target) = match start {
                Some(dash) => (&rest[..dash], &rest[dash + 1..]),
                None => (rest, rest),
            };
            let environment = triple.split('-').nth(3);
            Self::Amd {
                target: Target::parse(target),
                is_hip: matches!(kind, "hip" | "hipv4" | "hcc"),
                is_old_kind: matches!(kind, "hip" | "hcc"),
                is_short: environment.is_none(),
                names_environment: environment.is_some_and(|name| !name.is_empty()),
            }
        } else if rest.starts_with("nvptx") {
            Self::Foreign(Foreign::Cuda)
        } else if kind == "sycl" {
            Self::Foreign(Foreign::Sycl)
        } else {
            Self::Unknown
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Spellings from real packages, and from llvm-project PRs 139112 and 206480 and ROCm/hcc PR 692.
    #[test]
    fn every_spelling_gives_its_target() {
        for (id, expected, short) in [
            ("hip-amdgcn-amd-amdhsa-gfx906", "gfx906", true),
            (
                "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-",
                "gfx90a:xnack-",
                false,
            ),
            (
                "hipv4-amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-\0\0",
                "gfx90a:sramecc+:xnack-",
                false,
            ),
            ("hip-amdgcn-amd-amdhsa--gfx950", "gfx950", false),
            (
                "hipv4-amdgcn-amd-amdhsa--gfx9-4-generic:xnack+",
                "gfx9-4-generic:xnack+",
                false,
            ),
            (
                "hipv4-spirv64-amd-amdhsa--amdgcnspirv",
                "amdgcnspirv",
                false,
            ),
            ("hip-amdgcn-amd-amdhsa-unknown-gfx942", "gfx942", false),
            (
                "hip-spirv64-amd-amdhsa-unknown-amdgcnspirv",
                "amdgcnspirv",
                false,
            ),
            ("hcc-amdgcn-amd-amdhsa--gfx900", "gfx900", false),
            ("hcc-amdgcn--amdhsa-gfx803", "gfx803", true),
            ("hip-amdgpu9.06-amd-amdhsa--gfx906", "gfx906", false),
            (
                "hip-amdgpu-amd-amdhsa--gfx1250-strict",
                "gfx1250-strict",
                false,
            ),
            ("hipv4-amdgcn-amd-amdhsa--gfx1400", "gfx1400", false),
        ] {
            let target = Target::Id(expected.parse().unwrap());
            assert_eq!(
                EntryId::parse(id),
                EntryId::Amd {
                    target,
                    is_hip: true,
                    is_old_kind: !id.starts_with("hipv4-"),
                    is_short: short,
                    names_environment: id.contains("-unknown-"),
                },
                "{id}"
            );
        }
    }

    #[test]
    fn other_entries_are_not_hip_code() {
        for host in [
            "host-x86_64-unknown-linux",
            "host-x86_64-unknown-linux--",
            "host-x86_64-unknown-linux-gnu-",
        ] {
            assert_eq!(EntryId::parse(host), EntryId::Host);
        }
        assert_eq!(
            EntryId::parse("sycl-spir64-unknown-unknown"),
            EntryId::Foreign(Foreign::Sycl)
        );
        assert_eq!(
            EntryId::parse("openmp-nvptx64-nvidia-cuda--sm_80"),
            EntryId::Foreign(Foreign::Cuda)
        );
        assert!(matches!(
            EntryId::parse("openmp-amdgcn-amd-amdhsa--gfx90a"),
            EntryId::Amd { is_hip: false, .. }
        ));
    }
}
