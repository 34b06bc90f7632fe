//! Members of a tar that leave out their holes. Source: GNU tar's manual, "Sparse Formats".

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use tar::Entry;

use super::budget::Budget;
use super::{invalid, skip};

pub(super) struct Sparse {
    /// The header has a made-up one.
    pub(super) name: Option<Vec<u8>>,
    pub(super) len: u64,
    /// The offset and length of each stored run, in turn. In format 1.0 they start the data instead.
    map: Option<Vec<u64>>,
}

fn damaged() -> io::Error {
    invalid("the map of its holes is damaged")
}

fn number(text: &[u8]) -> io::Result<u64> {
    let text = str::from_utf8(text).ok();
    text.and_then(|it| it.trim_end().parse().ok())
        .ok_or_else(damaged)
}

impl Sparse {
    pub(super) fn of<R: Read>(entry: &mut Entry<R>) -> io::Result<Option<Self>> {
        // The `tar` crate fills the holes of the old format.
        if entry.header().entry_type().is_gnu_sparse() {
            let (name, len, map) = (None, entry.size(), Some(vec![0, entry.size()]));
            return Ok(Some(Self { name, len, map }));
        }
        let (mut name, mut len, mut map) = (None, None, None::<Vec<_>>);
        for field in entry.pax_extensions()?.into_iter().flatten().flatten() {
            let value = field.value_bytes();
            match field.key_bytes().strip_prefix(b"GNU.sparse.") {
                Some(b"name") => name = Some(value.to_vec()),
                Some(b"size" | b"realsize") => len = Some(number(value)?),
                Some(b"map" | b"offset" | b"numbytes") => {
                    for value in value.split(|it| *it == b',') {
                        map.get_or_insert_default().push(number(value)?);
                    }
                }
                _ => {}
            }
        }
        Ok(len.map(|len| Self { name, len, map }))
    }

    /// The file, with its holes.
    pub(super) fn expand<'a>(
        &self,
        stored: impl Read + 'a,
        budget: &'a Budget,
    ) -> io::Result<impl Read + 'a> {
        let mut stored = BufReader::new(stored);
        let map = match &self.map {
            Some(map) => map.clone(),
            None => read_map(&mut stored)?,
        };
        let (mut runs, mut end) = (VecDeque::new(), 0);
        for run in map.chunks_exact(2).chain([&[self.len, 0][..]]) {
            runs.push_back([run[0].checked_sub(end).ok_or_else(damaged)?, run[1]]);
            end = run[0].saturating_add(run[1]);
        }
        Ok(Expanded {
            stored,
            runs,
            budget,
        })
    }
}

/// A count of runs and then their numbers, one to a line, padded to a block.
fn read_map(stored: &mut impl BufRead) -> io::Result<Vec<u64>> {
    const MOST_BYTES: u64 = 16 << 20;
    let mut text = stored.take(MOST_BYTES);
    let mut numbers = (&mut text).split(b'\n').map(|it| number(&it?));
    let count = numbers.next().ok_or_else(damaged)??.saturating_mul(2);
    let map = (0..count).map(|_| numbers.next().ok_or_else(damaged)?);
    let map = map.collect::<io::Result<_>>()?;
    let len = MOST_BYTES - text.limit();
    skip(stored, len.next_multiple_of(512) - len)?;
    Ok(map)
}

struct Expanded<'a, R> {
    stored: R,
    /// What is left of each hole, and of the data after it.
    runs: VecDeque<[u64; 2]>,
    budget: &'a Budget,
}

impl<R: Read> Read for Expanded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.runs.front() == Some(&[0, 0]) {
            self.runs.pop_front();
        }
        let (left, reader): (_, &mut dyn Read) = match self.runs.front_mut() {
            None => return Ok(0),
            Some([0, data]) => (data, &mut self.stored),
            Some([hole, _]) => (hole, &mut io::repeat(0)),
        };
        let count = reader.take(*left).read(buffer)?;
        *left -= count as u64;
        self.budget.spend(0, count as u64)?;
        Ok(count)
    }
}
