//! Names the shared library. The number changes when a released struct or function does.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,librocmkit.so.0");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
