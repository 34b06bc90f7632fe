//! A PCIe link with fewer lanes than the card.

use super::{Report, codes, name, shell_word};
use crate::{Finding, Machine, PcieState};

/// A GPU that is busier than this has left its idle power level.
const IDLE_PERCENT: u8 = 10;

/// The lanes that the link has when it is not saving power; `None` if that cannot be told now.
fn working_lanes(link: &PcieState) -> Option<u16> {
    let idle = link.busy.is_none_or(|busy| busy <= IDLE_PERCENT);
    match link.level_lanes.iter().max() {
        // The power levels are limited to what the slot gives, so the top one tells at any time.
        Some(&top) if link.lanes >= top || link.level_lanes.contains(&link.lanes) => {
            Some(top.max(link.lanes))
        }
        Some(&top) if top < link.card_lanes => Some(top),
        _ if idle && link.speed < link.card_speed && link.lanes < link.card_lanes => None,
        _ => Some(link.lanes),
    }
}

pub(super) fn examine(machine: &Machine, report: &mut Report) {
    for device in machine.devices() {
        let (Some(link), Some(address)) = (&device.seat().link, &device.seat().address) else {
            continue;
        };
        if let Some(lanes) = working_lanes(link).filter(|&lanes| lanes < link.card_lanes) {
            let message = format!(
                "{} at {address} has a PCIe link of x{lanes}, and could have x{}",
                name(device),
                link.card_lanes
            );
            report.add(
                Finding::warning(codes::PCIE_LINK_NARROW, message)
                    .with_evidence("this is not power saving: the slot, a riser or shared lanes limit it")
                    .with_fix(format!("reseat the card or use a wider slot; see the path to it with: lspci -PP -s {}", shell_word(address))),
            );
        }
    }
}
