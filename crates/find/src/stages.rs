//! Reads as little of wheels on servers as a verdict needs: the listings, then the builds that count, then the rest.

use std::rc::Rc;

use rocmkit_compat::{Machine, Rocm, Verdict};
use rocmkit_fetch::Address;
use rocmkit_scan::afar::{Depth, Facts};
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

impl Input {
    /// `depth` is given what is known of the file so far.
    fn read(
        &self,
        reader: &Reader,
        depth: &dyn Fn(&dyn Fn() -> Result<Facts>) -> Result<Depth>,
    ) -> Result<Inventory> {
        let (address, facts): (_, &dyn Fn(&Depth) -> Result<Facts>) = match self {
            Self::Read(inventory) => return Ok(Inventory::clone(inventory)),
            Self::Url(address) => (address, &move |depth| reader.facts(address, depth)),
            Self::Package(file) => (&file.link.address, &move |depth| {
                reader.package(file, depth)
            }),
        };
        let inventory = facts(&depth(&|| facts(&Depth::Listing))?)?.into_inventory(&shown(address));
        Ok(if matches!(self, Self::Package(_)) {
            inventory.in_set()
        } else {
            inventory
        })
    }
}

pub(crate) fn read_whole(reader: &Reader, inputs: Vec<Input>) -> Result<Vec<Inventory>> {
    let read = |input: Input| match input {
        Input::Read(inventory) => Ok(*inventory),
        input => input.read(reader, &|_| Ok(whole())),
    };
    inputs.into_iter().map(read).collect()
}

/// Enough of the `inputs` for the verdict on `machine`. `more` gives those that count only if no listing shows a no.
pub(crate) fn read_for(
    reader: &Reader,
    mut inputs: Vec<Input>,
    machine: &Machine,
    more: impl FnOnce() -> Result<Vec<Input>>,
) -> Result<Checker> {
    let read = |inputs: &[Input], depth: &dyn Fn(&dyn Fn() -> Result<Facts>) -> Result<Depth>| {
        let inventories = inputs.iter().map(|it| it.read(reader, depth));
        Result::Ok(Checker::new().with_inventories(inventories.collect::<Result<Vec<_>>>()?))
    };
    let listings = read(&inputs, &|_| Ok(Depth::Listing))?;
    let first = listings.judge(machine);
    // What was read whole is owed its whole verdict.
    if listings.has_listings()
        && first.verdict() == Verdict::No
        && !inputs.iter().any(|it| matches!(it, Input::Read(_)))
    {
        return Ok(listings);
    }
    inputs.extend(more()?);
    let without = |wanted: &dyn Fn(&str) -> bool| {
        read(&inputs, &|known| {
            Ok(Depth::Without(
                known()?
                    .spare_builds(wanted)
                    .into_iter()
                    .map(str::to_owned)
                    .collect(),
            ))
        })
    };
    // The answer for any ROCm lists every release, and any answer but a yes names those that would do.
    if *machine.rocm() != Rocm::Any {
        let picked = without(&|path| first.awaits(path))?;
        if picked.judge(machine).verdict() == Verdict::Yes {
            return Ok(picked);
        }
    }
    without(&|_| true)
}
