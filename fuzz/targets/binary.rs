//! Libraries, objects, bundles and code objects: from memory, by position and as a stream.

#![no_main]

use std::io::Read;

use rocmkit_binary::{Binary, Positional, ReadAt, Reader, Sequential};

/// A stream of up to this many bytes is held whole, and so is not read forwards.
const HELD_WHOLE: usize = 1 << 20;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let choice = data.iter().fold(0, |sum, byte| sum ^ byte);
    let reader = match choice & 1 {
        0 => Reader::new(),
        _ => Reader::new().with_kernels(),
    };
    let mut file = data.to_vec();
    if choice & 0b1110 == 0 {
        file.append(&mut vec![0; HELD_WHOLE]);
    }
    let len = file.len() as u64;

    let parsed = reader.parse(&file);
    let positional = reader.read_at(Positional::new(&file as &dyn ReadAt, len));
    assert_eq!(parsed.as_ref().ok(), positional.as_ref().ok());

    let reopen = || Ok(Box::new(&file[..]) as Box<dyn Read>);
    let streamed = reader.stream(Sequential::new(&mut &file[..], len).with_reopen(&reopen));
    if let (Ok(parsed), Ok(streamed)) = (&parsed, &streamed) {
        assert_eq!(parsed, streamed);
    }

    let objects = parsed.iter().flatten().flat_map(Binary::code_objects);
    for kernel in objects.flat_map(|it| it.kernels()).flatten() {
        drop(kernel.demangled_name());
    }
});
