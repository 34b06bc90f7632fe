//! A device that keeps its machine alive.

use std::fmt;
use std::sync::Arc;

use super::Device;
use crate::{Smi, SmiError};

/// A [`Device`] that borrows nothing, to keep in a struct or to hand to another language.
#[derive(Clone)]
pub struct OwnedDevice {
    smi: Arc<Smi>,
    at: usize,
}

impl OwnedDevice {
    /// The device, to ask questions of.
    pub fn get(&self) -> Device<'_> {
        Device::new(&self.smi, self.at)
    }

    /// Its machine.
    pub fn smi(&self) -> &Smi {
        &self.smi
    }
}

impl fmt::Debug for OwnedDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

impl Smi {
    /// The devices of [`all_devices`](Self::all_devices), which from now on share this machine.
    ///
    /// # Errors
    /// A reason why a device may be missing, and the later ones misnumbered: the first of
    /// [`problems`](Self::problems), or [`SmiError::Wsl`].
    pub fn into_devices(self) -> Result<Vec<OwnedDevice>, SmiError> {
        if let Some(problem) = self.problems().first() {
            return Err(problem.clone());
        }
        if self.all_devices().len() == 0 && self.access() == Err(SmiError::Wsl) {
            return Err(SmiError::Wsl);
        }
        let smi = Arc::new(self);
        let own = |device: Device<'_>| OwnedDevice {
            smi: smi.clone(),
            at: device.at,
        };
        Ok(smi.all_devices().map(own).collect())
    }
}
