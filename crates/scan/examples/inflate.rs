//! Inflates every member of a zip and discards it: the floor that `cargo xtask bench scan` holds
//! the scanner to. It uses the scanner's decompressor, order and number of threads.

use std::fs::File;
use std::io::{BufReader, Read};

use rayon::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let path = std::env::args_os().nth(1).ok_or("usage: inflate ZIP")?;
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let archive = rawzip::ZipArchive::from_file(File::open(path)?, &mut buffer)?;
    let mut members = Vec::new();
    let mut entries = archive.entries(&mut buffer);
    while let Some(entry) = entries.next_entry()? {
        if entry.compression_method() == rawzip::CompressionMethod::DEFLATE {
            members.push(entry.wayfinder());
        }
    }
    members.sort_by_key(|member| std::cmp::Reverse(member.compressed_size_hint()));
    members
        .into_iter()
        .par_bridge()
        .try_for_each_with(vec![0; 256 << 10], |sink, member| {
            let entry = archive.get_entry(member)?;
            let mut decoder = flate2::bufread::DeflateDecoder::new(BufReader::with_capacity(
                32 << 10,
                entry.reader(),
            ));
            while decoder.read(sink)? > 0 {}
            Ok(())
        })
}
