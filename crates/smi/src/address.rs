//! PCI addresses, and the three ways in which AMD's software packs them into an integer.

use std::fmt;
use std::str::FromStr;

/// Where a device sits on the PCI bus: domain, bus, device and function.
///
/// A further partition of a GPU carries its number in the function, as it does in the kernel's
/// topology and in both of AMD's libraries, although no such PCI function exists.
///
/// ```
/// let address: rocmkit_smi::PciAddress = "C1:00.0".parse()?;
/// assert_eq!(address.to_string(), "0000:c1:00.0");
/// # Ok::<(), rocmkit_smi::ParseAddressError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "bdf")]
pub struct PciAddress {
    domain: u32,
    /// `bus << 8 | device << 3 | function`.
    location: u16,
}

impl PciAddress {
    /// The PCI domain, also called the segment.
    pub fn domain(self) -> u32 {
        self.domain
    }

    /// The bus number.
    pub fn bus(self) -> u8 {
        (self.location >> 8) as u8
    }

    /// The device number, 0 to 31.
    pub fn device(self) -> u8 {
        (self.location >> 3) as u8 & 0x1f
    }

    /// The function number, 0 to 7.
    pub fn function(self) -> u8 {
        self.location as u8 & 7
    }

    pub(crate) fn function_zero(self) -> Self {
        let location = self.location & !7;
        Self { location, ..self }
    }

    /// From a topology node's `domain` and `location_id`.
    pub(crate) fn from_kfd(domain: u64, location: u64) -> Option<Self> {
        Some(Self {
            domain: domain.try_into().ok()?,
            location: location.try_into().ok()?,
        })
    }

    /// rocm_smi keeps the domain in bits 63-32, and may keep the partition in bits 31-28.
    pub(crate) fn from_rocm_smi(id: u64) -> Self {
        let partition = (id >> 28) as u16 & 7;
        Self {
            domain: (id >> 32) as u32,
            location: id as u16 | partition,
        }
    }

    /// amd_smi keeps the domain in bits 63-16.
    pub(crate) fn from_amd_smi(id: u64) -> Option<Self> {
        Self::from_kfd(id >> 16, id & 0xffff)
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (bus, device, function) = (self.bus(), self.device(), self.function());
        let domain = self.domain;
        f.pad(&format!("{domain:04x}:{bus:02x}:{device:02x}.{function}"))
    }
}

/// The text is not a PCI address.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a PCI address such as 0000:c1:00.0 or c1:00.0")]
pub struct ParseAddressError(String);

impl FromStr for PciAddress {
    type Err = ParseAddressError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse(text.trim()).ok_or_else(|| ParseAddressError(text.to_owned()))
    }
}

fn parse(text: &str) -> Option<PciAddress> {
    let hex = |digits: &str, max: u32| {
        let plain = digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        let value = u32::from_str_radix(digits, 16).ok()?;
        (plain && value <= max).then_some(value)
    };
    let (rest, function) = text.rsplit_once('.')?;
    let (rest, device) = rest.rsplit_once(':')?;
    let (domain, bus) = rest.split_once(':').unwrap_or(("0", rest));
    let location = hex(bus, 0xff)? << 8 | hex(device, 0x1f)? << 3 | hex(function, 7)?;
    PciAddress::from_kfd(hex(domain, u32::MAX)?.into(), location.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_libraries_pack_the_domain_differently() {
        let address: PciAddress = "0001:0b:00.0".parse().unwrap();
        assert_eq!(PciAddress::from_rocm_smi(0x1_0000_0b00), address);
        assert_eq!(PciAddress::from_amd_smi(0x1_0b00), Some(address));
        assert_eq!(PciAddress::from_kfd(1, 0x0b00), Some(address));
    }

    #[test]
    fn rocm_smi_has_two_places_for_the_partition() {
        for id in [0x0503, 0x3000_0500, 0x3000_0503] {
            assert_eq!(PciAddress::from_rocm_smi(id).to_string(), "0000:05:00.3");
        }
    }

    #[test]
    fn rejects_what_is_not_an_address() {
        for text in [
            "",
            "c1",
            "c1:00",
            "c1:20.0",
            "c1:00.8",
            "100:00.0",
            "+1:00.0",
            "0:0:0:0.0",
        ] {
            assert!(text.parse::<PciAddress>().is_err(), "{text}");
        }
    }
}
