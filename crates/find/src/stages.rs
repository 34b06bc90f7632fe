//! Reads as little of wheels on servers as a verdict needs: the listings, then the builds that count, then the rest.

use std::rc::Rc;

use rocmkit_compat::{Machine, Rocm, Verdict};
use rocmkit_fetch::Address;
use rocmkit_scan::afar::Depth;
use rocmkit_scan::{Checker, Inventory};

use crate::error::Result;
use crate::index::File;
use crate::reader::{Reader, shown, whole};

pub(crate) enum Input {
    Read(Box<Inventory>),
    Url(Address),
    /// One of a set that an installer would pick.
    Package(Rc<File>),
}

#[derive(Clone, Copy)]
enum Stage<'a> {
    Listing,
    /// Of a wheel's alternative builds, only those for ROCm whose paths pass this test.
    Builds(&'a dyn Fn(&str) -> bool),
    Whole,
}

impl Input {
    fn read(&self, reader: &Reader, stage: Stage) -> Result<Inventory> {
        let (address, file) = match self {
            Self::Read(inventory) => return Ok(Inventory::clone(inventory)),
            Self::Url(address) => (address, None),
            Self::Package(file) => (&file.link.address, Some(file)),
        };
        let facts = |depth: &Depth| match file {
            Some(file) => reader.package(file, depth),
            None => reader.facts(address, depth),
        };
        let depth = match stage {
            Stage::Listing => Depth::Listing,
            Stage::Builds(wanted) => Depth::Without(
                facts(&Depth::Listing)?
                    .spare_builds(wanted)
                    .into_iter()
                    .map(str::to_owned)
                    .collect(),
            ),
            Stage::Whole => whole(),
        };
        let inventory = facts(&depth)?.into_inventory(&shown(address));
        Ok(if file.is_some() {
            inventory.in_set()
        } else {
            inventory
        })
    }
}

pub(crate) fn read_whole(reader: &Reader, inputs: Vec<Input>) -> Result<Vec<Inventory>> {
    let read = |input: Input| match input {
        Input::Read(inventory) => Ok(*inventory),
        input => input.read(reader, Stage::Whole),
    };
    inputs.into_iter().map(read).collect()
}

fn checker(reader: &Reader, inputs: &[Input], stage: Stage) -> Result<Checker> {
    let inventories = inputs.iter().map(|it| it.read(reader, stage));
    Ok(Checker::new().with_inventories(inventories.collect::<Result<Vec<_>>>()?))
}

/// Enough of the `inputs` for the verdict on `machine`. `more` gives those that count only if no listing shows a no.
pub(crate) fn read_for(
    reader: &Reader,
    mut inputs: Vec<Input>,
    machine: &Machine,
    more: impl FnOnce() -> Result<Vec<Input>>,
) -> Result<Checker> {
    let listings = checker(reader, &inputs, Stage::Listing)?;
    // The answer for any ROCm lists every release, so no build is picked for it.
    let is_any = *machine.rocm() == Rocm::Any;
    let first = (listings.has_listings() || !is_any).then(|| listings.judge(machine));
    // What was read whole is owed its whole verdict.
    let may_stop = listings.has_listings() && !inputs.iter().any(|it| matches!(it, Input::Read(_)));
    if may_stop && first.as_ref().is_some_and(|it| it.verdict() == Verdict::No) {
        return Ok(listings);
    }
    inputs.extend(more()?);
    if let Some(first) = first.filter(|_| !is_any) {
        let picked = checker(reader, &inputs, Stage::Builds(&|path| first.awaits(path)))?;
        // Any other answer names the releases that would do.
        if picked.judge(machine).verdict() == Verdict::Yes {
            return Ok(picked);
        }
    }
    checker(reader, &inputs, Stage::Builds(&|_| true))
}
