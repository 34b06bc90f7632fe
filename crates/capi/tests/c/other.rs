//! Another project's static library, with its own copy of Rust's standard library.

#[unsafe(no_mangle)]
extern "C" fn other_catches_its_panic() -> bool {
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err()
}
