//! A run of bundles, plain or compressed, with zeros between them: the `.hip_fatbin` section.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bundle::{self, ALIGNMENT};
use super::ccob;
use crate::error::{Error, Result};
use crate::source::View;
use crate::state::ReadState;
use crate::{Container, ContainerKind};

pub(crate) struct Found {
    pub(crate) container: Container,
    pub(crate) end: u64,
}

/// Containers by the offset at which they start.
pub(crate) type Carved = BTreeMap<u64, Found>;

/// Reads the bundle of either kind at the start of `view`. Returns it and its length.
pub(crate) fn read_bundle(state: &mut ReadState, view: &mut View) -> Result<(Container, u64)> {
    if view.peek(0, 4)? == ccob::MAGIC {
        return ccob::read(state, view);
    }
    let (objects, len) = bundle::read(state, view, false)?;
    Ok((Container::new(ContainerKind::Bundle, objects), len))
}

/// Reads every bundle in `range`, going by their sizes: a magic can also occur inside compressed
/// data. Those that a forward pass has met already are taken from `carved`.
pub(crate) fn walk(
    state: &mut ReadState,
    view: &mut View,
    range: Range<u64>,
    carved: &mut Carved,
) -> Result<Vec<Container>> {
    let mut containers = Vec::new();
    let mut position = range.start;
    while let Some(start) = next_start(view, position..range.end, carved)? {
        let Found { container, end } = match carved.remove(&start) {
            Some(found)
                if found.end <= range.end && found.container.kind != ContainerKind::Bare =>
            {
                found
            }
            _ => {
                let place = |error: Error| error.within(format_args!("the bundle at byte {start}"));
                let (container, len) = read_bundle(
                    state,
                    &mut view.slice(start, range.end - start, "the section")?,
                )
                .map_err(place)?;
                Found {
                    container,
                    end: start + len,
                }
            }
        };
        containers.push(container);
        position = end;
    }
    // What is left of a bundle of other vendors' code is not a container of AMD's.
    containers.retain(|container| {
        !container.code_objects.is_empty() || container.kind == ContainerKind::Unsupported
    });
    Ok(containers)
}

/// The first byte in `range` that is not padding.
fn next_start(view: &mut View, range: Range<u64>, carved: &Carved) -> Result<Option<u64>> {
    // Going back in a stream just to see zeros is not worth it where no bundle could hide.
    if view.is_sequential() {
        let next = carved.range(range.clone()).next().map(|(&start, _)| start);
        let gap = next.unwrap_or(range.end) - range.start;
        if gap <= 1 || next.is_some() && gap < ALIGNMENT {
            return Ok(next);
        }
    }
    let mut position = range.start;
    while position < range.end {
        let bytes = view.peek(position, ALIGNMENT.min(range.end - position))?;
        match bytes.iter().position(|&byte| byte != 0) {
            Some(index) => return Ok(Some(position + index as u64)),
            None => position += bytes.len() as u64,
        }
    }
    Ok(None)
}
