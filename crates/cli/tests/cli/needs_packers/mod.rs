//! Containers as the real tools write them. Each has to give the verdict of the bare file.

mod damaged;
mod formats;
mod images;
mod places;

use crate::support::Scratch;

/// `generic.so` has code for this GPU, and `plain.so` has none.
const MACHINE: &str = "--gpu gfx1101 --rocm 7.2";
const NO: &str = "no no-code-for-target";

/// Shell functions that pack the folder `in` as the file `out`. `rpm` takes rpmbuild's macros.
const PACKERS: &str = r#"
squash() { mksquashfs in "$@" -quiet -no-progress -noappend -processors 1; }
sif() {
    squash fs; rm -f out; siftool new out
    siftool add out fs --datatype 4 --parttype 2 --partfs "${1:-1}" --partarch 2
}
appimage() {
    squash fs -comp zstd; cp /bin/true out
    printf 'AI\2' | dd of=out bs=1 seek=8 conv=notrunc 2> /dev/null; cat fs >> out
}
rpm() {
    printf '%s\n' "$@" 'Name: x' 'Version: 1' 'Release: 1' 'Summary: x' 'License: MIT' 'AutoReqProv: no' \
        '%global __os_install_post %nil' '%global _build_id_links none' '%description' \
        '%install' "mkdir -p %buildroot/usr; cp -a $PWD/in %buildroot/usr/x" '%files' /usr/x > x.spec
    rpmbuild --quiet -bb -D "_topdir $PWD/top" -D "_tmppath $PWD/top" x.spec; mv top/RPMS/*/x-1-1.*.rpm out
}
makeself() { command makeself -q --nomd5 --nocrc "$@" in out label true; }
sevenzip() { 7z a -bd "$@" out.7z ./in/* > /dev/null; mv out.7z out; }
zipped() { (cd in; zip -qry "$@" ../out.zip .); mv out.zip out; }
"#;

impl Scratch {
    /// Runs a script that has the packers, with no `out` left from before.
    #[track_caller]
    fn pack(&self, script: &str) -> &Self {
        self.sh(&format!("{PACKERS}\nrm -rf out\n{script}"))
    }

    /// A folder `d` that is a yes by itself.
    fn with_good_folder() -> Self {
        let scratch = Self::new();
        scratch.copy("d/generic.so", "generic.so");
        scratch
    }

    #[track_caller]
    fn judge(&self, path: &str) -> String {
        self.verdict(&format!("{path} {MACHINE}"))
    }
}
