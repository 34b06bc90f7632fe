//! squashfs 4. Source: Linux's `fs/squashfs/squashfs_fs.h`.
//!
//! Files are read at any offset, so that a library costs only the blocks with its tables. No crate offers that.

mod blocks;

use std::collections::HashSet;
use std::collections::hash_map::{self, HashMap};
use std::io::{self, Read};

use rayon::prelude::*;
use rocmkit_binary::Positional;

use self::blocks::{Blocks, File, Table, damaged};
use super::codec::Codec;
use super::place::{Data, Place};
use super::walk::{Entry, Walk};
use super::{link_target, little, unread};
use crate::names::{self, Treatment};

// The kinds of inode. Each has an extended form, whose number is seven higher.
const FOLDER: u64 = 1;
const FILE: u64 = 2;
const LINK: u64 = 3;
const EXTENDED: u64 = 7;

const NO_FRAGMENT: u64 = u32::MAX as u64;
/// Blocks of one file: half a terabyte at the usual size.
const MOST_BLOCKS: u64 = 4 << 20;

struct Squashfs<'a> {
    blocks: Blocks<'a>,
    /// The offsets of the tables.
    inodes: u64,
    folders: u64,
    fragments: u64,
}

/// An entry of a folder.
struct Child {
    name: Vec<u8>,
    kind: u64,
    /// The offset of its inode's block in the table, then 16 bits for where it lies there.
    inode: u64,
}

pub(super) fn read(walk: &Walk, mut place: Place, mut data: Positional) -> io::Result<()> {
    let whole = data;
    let mut header = [0; 96];
    data.read_exact(&mut header).map_err(damaged)?;
    let field = |offset: usize, width: usize| little(&header[offset..][..width]);
    if !header.starts_with(b"hsqs") {
        return Err(damaged("it has no magic"));
    }
    let codec = match (field(28, 2), field(20, 2)) {
        (4, 1) => Codec::Zlib,
        (4, 2) => Codec::Lzma,
        (4, 3) => return Err(unread("a squashfs that is compressed with lzo,")),
        (4, 4) => Codec::Xz,
        (4, 5) => Codec::Lz4,
        (4, 6) => Codec::Zstd,
        _ => return Err(unread("a squashfs of a version or compression")),
    };
    let size = field(12, 4);
    if !(4096..=1 << 20).contains(&size) {
        return Err(damaged("its block size is wrong"));
    }
    let data = whole.slice(0, field(40, 8));
    let squashfs = Squashfs {
        blocks: Blocks {
            data: data.ok_or_else(|| damaged("it is shorter than its header says"))?,
            codec,
            size,
            budget: place.budget,
            recent: Default::default(),
        },
        inodes: field(64, 8),
        folders: field(72, 8),
        fragments: field(80, 8),
    };
    let root = field(32, 8);
    if is_system(&squashfs.children(root)?) {
        walk.note_system(place.path);
        place.in_system = true;
    }
    let mut files = Vec::new();
    let listed = squashfs.list(walk, place, root, &mut files);
    // Neighbours share blocks, so each thread takes a run of them.
    files.par_iter().for_each(|(path, inode)| {
        let read = squashfs.file(*inode).and_then(|(file, len)| {
            walk.file(
                place.member(path),
                Data::Seekable(Positional::new(&file, len)),
            )
        });
        walk.report(path, read);
    });
    listed
}

/// Whether it is a root file system. People also pack environments and applications so.
fn is_system(top: &[Child]) -> bool {
    let has = |names: &[&str]| {
        top.iter()
            .any(|it| names.iter().any(|name| name.as_bytes() == it.name))
    };
    has(&["etc", "opt", "usr"]) && !has(&["AppRun", "conda-meta", "pyvenv.cfg", "meta", ".info"])
}

impl Squashfs<'_> {
    /// Notes the links, and adds the path and inode of each file that is to be opened to `files`.
    fn list(
        &self,
        walk: &Walk,
        place: Place,
        root: u64,
        files: &mut Vec<(String, u64)>,
    ) -> io::Result<()> {
        let mut waiting = vec![Child {
            name: Vec::new(),
            kind: FOLDER,
            inode: root,
        }];
        let (mut folders, mut first_names) = (HashSet::new(), HashMap::<u64, usize>::new());
        while let Some(Child { name, kind, inode }) = waiting.pop() {
            match kind {
                FOLDER if !folders.insert(inode) => return Err(damaged("a folder holds itself")),
                FOLDER => {
                    walk.entry(place, &name, Entry::Other)?;
                    for mut child in self.children(inode)?.into_iter().rev() {
                        child.name = [&name[..], b"/", &child.name].concat();
                        walk.record.hold(child.name.len())?;
                        waiting.push(child);
                    }
                }
                LINK => {
                    let (_, mut table) = self.inode(inode, LINK)?;
                    let [_, len] = table.numbers([4, 4])?;
                    walk.entry(
                        place,
                        &name,
                        Entry::Link(&link_target(&mut table.take(len))?),
                    )?;
                }
                FILE => {
                    let Some(path) = walk.entry(place, &name, Entry::File)? else {
                        continue;
                    };
                    match first_names.entry(inode) {
                        _ if names::treatment(&path) != Treatment::Sniff => {}
                        hash_map::Entry::Vacant(first) => drop(first.insert(files.len())),
                        hash_map::Entry::Occupied(first) => {
                            let first = files[*first.get()].0.clone();
                            walk.record.add(&path, crate::listing::Item::Alias(first));
                            continue;
                        }
                    }
                    files.push((path, inode));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the inode is extended, and what follows the fields that all kinds have.
    fn inode(&self, inode: u64, kind: u64) -> io::Result<(bool, Table<'_>)> {
        let offset = self.inodes.saturating_add(inode >> 16);
        let mut table = self.blocks.table(offset, inode & 0xffff);
        let [found, ..] = table.numbers([2, 6, 8])?;
        match found == kind || found == kind + EXTENDED {
            true => Ok((found != kind, table)),
            false => Err(damaged("an inode is not of the kind that its folder says")),
        }
    }

    fn children(&self, folder: u64) -> io::Result<Vec<Child>> {
        let (block, len, skip) = match self.inode(folder, FOLDER)? {
            (false, mut table) => table
                .numbers([4, 4, 2, 2])
                .map(|it| (it[0], it[2], it[3]))?,
            (true, mut table) => table
                .numbers([4, 4, 4, 4, 2, 2])
                .map(|it| (it[2], it[1], it[5]))?,
        };
        let mut table = self.blocks.table(self.folders.saturating_add(block), skip);
        // The length counts three bytes for `.` and `..`, which are not stored.
        let (mut children, mut position) = (Vec::new(), 3);
        while position < len {
            let [more, block, _] = table.numbers([4, 4, 4])?;
            position += 12;
            for _ in 0..=more {
                let [skip, _, kind, last] = table.numbers([2, 2, 2, 2])?;
                position += 8 + last + 1;
                if last > 255 || position > len || !(1..=EXTENDED).contains(&kind) {
                    return Err(damaged("a folder is malformed"));
                }
                self.blocks.budget.spend(1, 0)?;
                let mut name = vec![0; last as usize + 1];
                table.read_exact(&mut name)?;
                let inode = block << 16 | skip;
                children.push(Child { name, kind, inode });
            }
        }
        Ok(children)
    }

    /// The file and its length.
    fn file(&self, inode: u64) -> io::Result<(File<'_>, u64)> {
        let (is_extended, mut table) = self.inode(inode, FILE)?;
        let [start, fragment, skip, len] = match is_extended {
            false => table.numbers([4; 4])?,
            true => table
                .numbers([8, 8, 8, 4, 4, 4, 4])
                .map(|it| [it[0], it[4], it[5], it[1]])?,
        };
        let mut file = File {
            blocks: &self.blocks,
            own: Vec::new(),
            fragment: None,
        };
        let mut count = len.div_ceil(self.blocks.size);
        if fragment != NO_FRAGMENT {
            count = len / self.blocks.size;
            // An entry has 16 bytes, and an index has the offset of each block of 512 entries.
            let index = self
                .blocks
                .stored(self.fragments.saturating_add(fragment / 512 * 8), 8)?;
            let mut table = self.blocks.table(little(&index), fragment % 512 * 16);
            let [start, size] = table.numbers([8, 4])?;
            file.fragment = Some((start, size as u32, skip));
        }
        // Past the bound, reading fails. A system's `lastlog` is that long, and only its start is read.
        if count > MOST_BLOCKS {
            (count, file.fragment) = (MOST_BLOCKS, None);
        }
        self.blocks.budget.spend(0, count * 256)?;
        for _ in 0..count {
            file.push(start, table.numbers([4])?[0] as u32);
        }
        Ok((file, len))
    }
}
