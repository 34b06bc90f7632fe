//! What needs no compiler: the host's side of a device, and input that is no code object.

use rocmkit_sim::{Device, Error, Module};

#[test]
fn unknown_processors_are_refused() {
    for name in [
        "gfx803", "gfx1010", "gfx1250", "gfx1310", "gfx", "gfx9é", "sm_90", "",
    ] {
        assert!(matches!(Device::new(name), Err(Error::Target(_))), "{name}");
    }
}

#[test]
fn host_copies_keep_to_their_buffer() {
    let mut device = Device::new("gfx942").unwrap();
    let buffer = device.alloc(5);
    device.write(buffer + 1, &[1, 2]).unwrap();
    device.fill(buffer + 3, 7, 1).unwrap();
    assert_eq!(device.read(buffer, 5).unwrap(), [0xff, 1, 2, 7, 0xff]);
    assert_eq!(device.buffer_at(buffer + 4), Some((buffer, 5)));

    let error = device.read(buffer + 1, 5).unwrap_err().to_string();
    assert!(
        error.contains("5 bytes at offset 1 of the 5-byte buffer"),
        "{error}"
    );
    assert!(device.write(buffer - 1, &[0]).is_err());
    assert!(device.read(buffer, usize::MAX).is_err());
    assert!(device.free(buffer + 1).is_err());
    device.free(buffer).unwrap();
    device.alloc(5);
    assert!(
        device.read(buffer, 1).is_err(),
        "a freed address stays invalid"
    );
}

#[test]
fn other_files_are_not_code_objects() {
    let host = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    let endless = [b"__CLANG_OFFLOAD_BUNDLE__".as_slice(), &[0xff; 40]].concat();
    for bytes in [
        &b""[..],
        b"\x7fELF",
        b"__CLANG_OFFLOAD_BUNDLE__",
        &endless,
        &host,
    ] {
        assert!(matches!(Module::load(bytes), Err(Error::CodeObject(_))));
    }
}
