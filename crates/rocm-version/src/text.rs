//! Text as people save it.

/// The text of a file or of a tool's output, to be parsed: UTF-8 or, as PowerShell writes it,
/// UTF-16 with a byte order mark. The mark is dropped, and bytes that are no text become U+FFFD.
///
/// ```
/// assert_eq!(rocm_version::decode(b"\xff\xfe7\0.\02\0"), "7.2");
/// ```
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
