//! Text as people save it.

/// The text of a file or of a tool's output, to be parsed: UTF-8 or, as PowerShell writes it,
/// UTF-16. A byte order mark is dropped, and bytes that are no text become U+FFFD.
///
/// ```
/// assert_eq!(rocm_version::decode(b"\xff\xfe7\0.\02\0"), "7.2");
/// ```
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}
