//! Holds the two committed headers to their sources. `UPDATE_GENERATED=1` writes them again.

mod facts;

#[test]
fn the_librarys_header_is_fresh() {
    let folder = testkit::root().join("crates/capi");
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config);
    let mut header = Vec::new();
    let bindings = builder.with_src(folder.join("src/lib.rs")).generate();
    bindings.unwrap().write(&mut header);
    let header = String::from_utf8(header).unwrap();
    testkit::assert_fresh("crates/capi/include/rocmkit.h", &header);
}

#[test]
fn the_header_of_facts_is_fresh() {
    testkit::assert_fresh("crates/capi/include/rocmkit_facts.h", &facts::header());
}
