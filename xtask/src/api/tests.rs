//! A made-up workspace is released, changed and listed again by the real rustdoc.

use super::*;

/// Each item as released, the same item after a change that can break a user, and what is lost.
#[rustfmt::skip]
const BREAKS: &[(&str, &str, &str)] = &[
    ("pub fn removed() {}", "", "removed"),
    ("pub fn hidden() {}", "#[doc(hidden)] pub fn hidden() {}", "hidden"),
    ("pub fn gated() {}", "#[cfg(feature = \"more\")] pub fn gated() {}", "gated"),
    ("#[cfg(feature = \"more\")] pub fn optional() {}", "", "optional"),
    ("pub fn argument(_: u8) {}", "pub fn argument(_: u16) {}", "argument"),
    ("pub fn result() -> Option<u8> { None }", "pub fn result() -> Option<i8> { None }", "result"),
    ("pub fn bound<T>(_: T) {}", "pub fn bound<T: Send>(_: T) {}", "bound"),
    ("pub const fn constant() {}", "pub fn constant() {}", "constant"),
    ("pub fn safe() {}", "pub unsafe fn safe() {}", "safe"),
    ("pub const LIMIT: u8 = 1;", "pub const LIMIT: u16 = 1;", "LIMIT"),
    ("#[macro_export] macro_rules! gone { () => {} }", "", "gone"),
    ("pub mod module { pub fn f() {} }", "pub mod module { fn f() {} }", "module::f"),
    ("pub struct A(()); impl A { pub fn f(&self) {} }", "pub struct A(()); impl A { pub fn f(&mut self) {} }", "A::f"),
    ("pub struct B(()); impl B { pub fn f() {} }", "pub struct B(()); impl B { #[doc(hidden)] pub fn f() {} }", "B::f"),
    ("#[non_exhaustive] pub struct C { pub x: u8 }", "#[non_exhaustive] pub struct C { x: u8 }", "C::x"),
    ("pub struct D { pub x: u8 }", "pub struct D { pub x: u8, pub y: u8 }", "D"),
    ("pub struct E { pub x: u8 }", "pub struct E { pub x: u8, y: u8 }", "E"),
    ("pub struct F { pub x: u8 }", "#[non_exhaustive] pub struct F { pub x: u8 }", "F"),
    ("#[non_exhaustive] pub enum G { X, Y }", "#[non_exhaustive] pub enum G { X }", "G::Y"),
    ("pub enum H { X }", "pub enum H { X, Y }", "H"),
    ("pub enum I { X { a: u8 } }", "pub enum I { X { a: u8, b: u8 } }", "I::X"),
    ("#[non_exhaustive] pub enum J { X }", "#[non_exhaustive] pub enum J { W, X }", "J::X"),
    ("#[derive(Clone)] pub struct K(());", "pub struct K(());", "K"),
    ("pub struct L(u8);", "pub struct L(*const u8);", "L"),
    ("pub trait M { fn f(&self); }", "pub trait M { fn f(&self); fn g(&self); }", "M"),
    ("pub trait N {}", "pub trait N { fn f<T>(&self) {} }", "N"),
    ("pub enum O { X }", "pub enum O2 { X } pub type O = O2;", "O"),
    ("pub struct P(pub u8);", "pub struct P2(pub u8); pub type P = P2;", "P"),
    ("pub struct Q(()); impl From<Q> for u8 { fn from(_: Q) -> u8 { 0 } }", "pub struct Q(());", "Q"),
];

/// Items that move to the crate `new`, where `Seat` is renamed.
const MOVED: &str = "
    #[derive(Clone, Debug)] #[non_exhaustive] pub struct Seat<'a> { pub name: &'a str }
    impl<'a> Seat<'a> { pub fn same(self, _: Seat<'a>) -> Level { Level::Low } }
    #[non_exhaustive] pub enum Level { Low }
    pub fn grade(_: &Seat<'_>) -> Level { Level::Low }
    #[macro_export] macro_rules! codes { () => {} }
";
const STAYS: &str = "
    pub struct Report(());
    impl From<Report> for Level { fn from(_: Report) -> Self { Level::Low } }
    pub fn seats() -> Vec<Seat<'static>> { Vec::new() }
";

fn list(sh: &Shell, old: &str, new: &str, saved: &List) -> List {
    let workspace = "[workspace]\nresolver = '3'\nmembers = ['old', 'new']";
    sh.write_file("Cargo.toml", workspace).unwrap();
    for (name, source, rest) in [
        (
            "old",
            old,
            "[features]\nmore = []\n[dependencies]\nnew.path = '../new'",
        ),
        ("new", new, ""),
    ] {
        let manifest =
            format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n{rest}");
        sh.write_file(format!("{name}/Cargo.toml"), manifest)
            .unwrap();
        sh.write_file(format!("{name}/src/lib.rs"), source).unwrap();
    }
    let list = present(sh, saved).unwrap();
    assert_eq!(List::parse(&list.to_string()).unwrap(), list);
    list
}

fn shell() -> (Shell, xshell::TempDir) {
    let sh = Shell::new().unwrap();
    let folder = sh.create_temp_dir().unwrap();
    sh.change_dir(folder.path());
    sh.set_var("CARGO_TARGET_DIR", "target");
    sh.set_var("RUSTFLAGS", "--allow=warnings");
    (sh, folder)
}

fn lost(saved: &List, present: &List) -> Vec<String> {
    let item = |loss: &String| loss.split_whitespace().next().unwrap().to_owned();
    saved.losses(present).iter().map(item).collect()
}

#[test]
fn each_kind_of_break_is_found_and_nothing_else() {
    let (sh, _folder) = shell();
    let before: String = BREAKS.iter().map(|it| it.0).collect();
    let after: String = BREAKS.iter().map(|it| it.1).collect();
    let saved = list(&sh, &before, "", &List::default());
    let mut expected: Vec<_> = BREAKS.iter().map(|it| format!("old::{}", it.2)).collect();
    expected.sort();
    assert_eq!(lost(&saved, &list(&sh, &after, "", &saved)), expected);
}

#[test]
fn an_item_may_move_be_renamed_and_grow_and_is_still_held() {
    let (sh, _folder) = shell();
    let before = format!("{MOVED}{STAYS} pub mod tables {{ pub fn row(_a: u8) {{}} }}");
    let saved = list(&sh, &before, "", &List::default());

    let old = format!(
        "{STAYS} pub use new::{{Level, codes, grade}}; pub type Seat<'a> = new::Place<'a>;
         pub mod tables {{ pub use new::rows::*; }}"
    );
    let moved = MOVED
        .replace("Seat", "Place")
        .replace("{ Low }", "{ Low, High }");
    let new = format!(
        "mod inner {{ {moved} }} pub use inner::*;
         #[doc(hidden)] pub mod rows {{ pub const fn row(_b: u8) {{}} }}"
    );
    let present = list(&sh, &old, &new, &saved);
    assert_eq!(saved.losses(&present), [""; 0]);
    let added: Vec<_> = present.items().filter(|it| !saved.has(it)).collect();
    assert_eq!(
        added,
        [
            "new::Level",
            "new::Place",
            "new::codes",
            "new::grade",
            "old::Level::High"
        ]
    );

    let new = new
        .replace("pub name", "name")
        .replace("pub fn grade", "#[doc(hidden)] pub fn grade");
    assert_eq!(
        lost(&saved, &list(&sh, &old, &new, &saved)),
        ["old::Seat::name", "old::grade"]
    );
}
