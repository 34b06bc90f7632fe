//! What decides whether the amdgpu module loads, and with which firmware.

use std::collections::BTreeMap;

use super::Sysfs;
use crate::files::Files;

const SECURE_BOOT: &str =
    "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c";
/// The file that AMD's installer writes, and the usual place for a user's own lines.
const BLACKLISTS: [&str; 2] = [
    "etc/modprobe.d/blacklist-amdgpu.conf",
    "etc/modprobe.d/blacklist.conf",
];

/// The files around the amdgpu module. But for the firmware's versions, they are read only if a GPU has no driver.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Module {
    pub secure_boot: bool,
    pub is_built_by_dkms: bool,
    pub blacklist: Option<String>,
    pub firmware_files: Option<Vec<String>>,
    /// By PCI address.
    pub mes_firmware: BTreeMap<String, u32>,
}

fn firmware_files(files: &dyn Files) -> Option<Vec<String>> {
    // A container has no firmware of its own, nor has a copy of a machine's sysfs.
    files.list("lib/firmware").ok()?;
    let folders = ["lib/firmware/amdgpu", "lib/firmware/updates/amdgpu"];
    Some(
        folders
            .iter()
            .flat_map(|it| files.list(it))
            .flatten()
            .collect(),
    )
}

impl Sysfs {
    pub(super) fn module(&self, release: Option<&str>, has_undriven_gpu: bool) -> Module {
        let files = &*self.files;
        let text = |path: &str| files.text(path).ok().flatten();
        let versions = self.cards.iter().filter_map(|card| {
            let version = text(&format!("{}/fw_version/mes_fw_version", card.folder))?;
            let version = u32::from_str_radix(version.strip_prefix("0x")?, 16).ok()?;
            Some((card.address.to_string(), version))
        });
        let module = Module {
            mes_firmware: versions.collect(),
            ..Module::default()
        };
        if !has_undriven_gpu {
            return module;
        }
        let is_listed = |line: &str| line.split_whitespace().eq(["blacklist", "amdgpu"]);
        let blacklist = BLACKLISTS
            .iter()
            .find(|path| text(path).is_some_and(|it| it.lines().any(is_listed)));
        let has_module = |folder: &str| {
            let names =
                release.and_then(|it| files.list(&format!("lib/modules/{it}/{folder}")).ok());
            names.iter().flatten().any(|it| it.starts_with("amdgpu.ko"))
        };
        Module {
            // Four bytes of attributes come before the value.
            secure_boot: files
                .read(SECURE_BOOT)
                .is_ok_and(|it| it.get(4) == Some(&1)),
            is_built_by_dkms: has_module("updates/dkms") || has_module("extra"),
            blacklist: blacklist.map(|path| format!("/{path}")),
            firmware_files: firmware_files(files),
            ..module
        }
    }
}
