//! Apptainer's and Singularity's SIF files: a table of parts, of which one is the root file system.
//! Source: apptainer/sif `pkg/sif/sif.go`.

use std::io::{self, Read};

use rocmkit_binary::Positional;

use super::place::Place;
use super::walk::Walk;
use super::{invalid, little, squashfs, unread};
use crate::names;

const DESCRIPTOR_BYTES: u64 = 585;
/// The tools write 48.
const MOST_DESCRIPTORS: u64 = 4096;
const PARTITION: u64 = 0x4004;
const SQUASHFS: u64 = 1;
const ROOT: u64 = 2;

pub(super) fn read(walk: &Walk, place: Place, data: Positional) -> io::Result<()> {
    let part = |offset, len| {
        let part = data.slice(offset, len);
        part.ok_or_else(|| invalid("the SIF file is damaged or cut short"))
    };
    let (mut header, mut table) = ([0; 104], Vec::new());
    part(0, 104)?.read_exact(&mut header)?;
    let count = little(&header[88..96]);
    if count > MOST_DESCRIPTORS {
        return Err(invalid("the SIF file's header is damaged"));
    }
    part(little(&header[96..]), count * DESCRIPTOR_BYTES)?.read_to_end(&mut table)?;
    let descriptors = table.chunks_exact(DESCRIPTOR_BYTES as usize);
    let mut root = None;
    for (index, it) in descriptors.enumerate().filter(|(_, it)| it[4] != 0) {
        let data = part(little(&it[17..25]), little(&it[25..33]))?;
        match (
            little(&it[..4]),
            little(&it[201..205]),
            little(&it[205..209]),
        ) {
            (PARTITION, SQUASHFS, ROOT) if root.is_none() => root = Some(data),
            (PARTITION, _, ROOT) => {
                return Err(unread("a SIF file that is encrypted or holds ext3,"));
            }
            (PARTITION, ..) => {
                let path = names::join(place.path, &format!("(partition {})", index + 1));
                walk.report::<()>(&path, Err(unread("an overlay or a partition of data,")));
            }
            _ => {}
        }
    }
    let root =
        root.ok_or_else(|| unread("a SIF file with no root partition, such as an OCI-SIF,"))?;
    walk.note_system(place.path);
    squashfs::read(walk, place, root)
}
