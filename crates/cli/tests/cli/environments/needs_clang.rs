//! Which file is loaded, and into which process, with libraries that clang links as each case needs.

use rocmkit_scan::machine::Source;
use testkit::sysfs::{RX_7900_XTX, write_machine};

use crate::support::Scratch;

/// `lib PATH INPUT…` links a library that needs HIP 7, or HIP `$HIP`. `navi.o` has code for gfx1100,
/// `cdna.o` for gfx942 and `any.o` for gfx11-generic.
const TOOLS: &str = r#"
    R=host/opt/rocm/lib P=lib/python3.12/site-packages
    lib() { mkdir -p "$(dirname $1)"; clang-22 -shared -nostdlib -fuse-ld=lld -Wl,-soname,${1##*/} -o "$@" $F/libamdhip64.so.${HIP:-7}; }
    package() { mkdir -p $1/$2-1.0.dist-info; printf 'Name: %s\nVersion: 1.0\n' $2 >$1/$2-1.0.dist-info/METADATA; }
    kernels() { mkdir -p $1/rocblas/library; cp $F/librocblas.so.5 $1; touch $1/rocblas/library/TensileLibrary_lazy_$2.dat; cp $F/v4.hsaco $1/rocblas/library/Kernels.so-000-$2.hsaco; }
"#;

/// Two machines with an RX 7900 XTX: `bare` has no ROCm, and `host` has HIP and rocBLAS of ROCm 7.2.
struct Lab(Scratch);

impl Lab {
    fn new() -> Self {
        let lab = Self(Scratch::new());
        for root in ["bare", "host"] {
            write_machine(&lab.0.path(root), &[RX_7900_XTX]);
        }
        lab.0
            .write("host/opt/rocm/.info/version", "7.2.0")
            .write("host/etc/ld.so.conf", "/opt/rocm/lib");
        lab.sh(r#"
            for unit in navi:gfx1100 cdna:gfx942 any:gfx11-generic; do
                n=${unit%:*}; clang-22 -x hip -nogpuinc -nogpulib -fPIC -c -DUNIT=$n -cuid=$n --offload-arch=${unit#*:} $F/../src/kernels.hip -o $n.o
            done
            kernels $R gfx1100; cp $F/libamdhip64.so.7 $R"#);
        lab
    }

    #[track_caller]
    fn sh(&self, script: &str) -> &Self {
        self.0.sh(&format!(
            "F='{}'{TOOLS}{script}",
            testkit::fixture("").display()
        ));
        self
    }

    /// The verdict with its errors. Unlike [`Scratch::verdict`], it lets a file be unreadable.
    fn verdict(&self, args: &str) -> String {
        let mut run = self.0.run(&format!("check --json {args}"));
        run.code += i32::from(run.code == 2);
        run.verdict()
    }

    /// The verdicts on the root and on its snapshot. The Rust call must give the first.
    #[track_caller]
    fn verdicts(&self, path: &str, root: &str) -> [String; 2] {
        self.0.write(
            "node.json",
            self.0.run(&format!("snapshot --root {root}")).stdout,
        );
        let found = [format!("--root {root}"), "--machine node.json".to_owned()]
            .map(|it| self.verdict(&format!("{path} {it}")));
        let machine = Source::Root(self.0.path(root)).read().unwrap();
        let called = rocmkit_scan::check([self.0.path(path)], &machine).verdict();
        assert!(
            found[0].starts_with(&called.to_string()),
            "{path}: {called} from Rust, and {found:?}"
        );
        found
    }

    #[track_caller]
    fn is(&self, path: &str, root: &str, expected: &str) -> &Self {
        assert_eq!(self.verdicts(path, root), [expected; 2], "{path} on {root}");
        self
    }
}

#[test]
#[ignore = "needs clang"]
fn an_installs_library_is_judged_as_if_it_were_named() {
    let lab = Lab::new();
    lab.sh("lib libhsa-runtime64.so.1; lib libdrm.so.2; lib $R/librocrand.so.1 navi.o; lib app.so navi.o $R/librocrand.so.1");
    // Each script, and whether glibc's own loader then loads the application.
    for (script, loads, expected) in [
        ("lib $L navi.o", true, "yes"),
        ("lib $L navi.o; truncate -s 3000 $L", false, "unknown"),
        (": >$L", false, "unknown"),
        ("lib $L navi.o cdna.o", true, "unknown"),
        (
            "lib $L navi.o libhsa-runtime64.so.1",
            false,
            "no missing-library",
        ),
        (
            "mkdir -p host/usr/lib; cp libhsa-runtime64.so.1 host/usr/lib",
            true,
            "yes",
        ),
        ("lib $L navi.o libdrm.so.2", false, "no library-not-found"),
        (
            "cp libdrm.so.2 host/usr/lib; : >$R/librocfft.so.0",
            true,
            "yes",
        ),
        ("cp $F/new-symbol.so $L", false, "no missing-symbol-version"),
    ] {
        lab.sh(&format!("L=$R/librocrand.so.1; {script}"))
            .is("app.so", "host", expected);
        assert_eq!(
            lab.verdict("host/opt/rocm/lib/librocrand.so.1 --root host"),
            expected,
            "{script}"
        );
        // Our own files, which the loader only lists.
        lab.sh(&format!(
            "ok=true; LD_TRACE_LOADED_OBJECTS=1 /lib64/ld-linux-x86-64.so.2 --inhibit-cache --library-path $R:host/usr/lib ./app.so >listed 2>&1 || ok=false
             if grep -q 'not found' listed || grep -q 'libdrm.* => /' listed; then ok=false; fi; [ $ok = {loads} ]"
        ));
    }
    lab.sh("cp navi.o $R/librocrand.so.1")
        .is("app.so", "host", "unknown");
    // Another release takes the damaged file's place.
    lab.sh(": >$R/librocrand.so.1");
    assert_eq!(lab.verdict("app.so --root host --rocm 7.2"), "yes");
}

#[test]
#[ignore = "needs clang"]
fn a_damaged_hip_fails_check_and_doctor() {
    let lab = Lab::new();
    lab.sh("lib app.so navi.o; cp $F/v6.hsaco .; truncate -s 300 $R/libamdhip64.so.7");
    lab.is("app.so", "host", "unknown")
        .is("v6.hsaco", "host", "unknown");
    for machine in ["--root host", "--machine node.json"] {
        let run = lab.0.run(&format!("doctor --json {machine}"));
        assert!(run.code == 1 && run.codes()[0] == "unreadable", "{run}");
    }
}

#[test]
#[ignore = "needs clang"]
fn a_damaged_rocblas_fails_doctor_and_only_what_loads_it() {
    let lab = Lab::new();
    lab.sh("lib app.so navi.o; lib blas.so navi.o $F/librocblas.so.5; cp $F/v6.hsaco .; truncate -s 300 $R/librocblas.so.5");
    lab.is("blas.so", "host", "unknown")
        .is("app.so", "host", "yes")
        .is("v6.hsaco", "host", "yes");
    assert_eq!(lab.0.run("doctor --root host").code, 1);
}

#[test]
#[ignore = "needs clang"]
fn doctor_speaks_of_the_rocblas_that_would_be_loaded() {
    let lab = Lab::new();
    lab.sh("lib blas.so navi.o $F/librocblas.so.5; echo /opt/rocm/lib >>conf; echo /x | cat - conf >host/etc/ld.so.conf");
    for (target, verdict, code) in [
        ("gfx942", "no rocblas-no-kernels", 1),
        ("gfx1100", "yes", 0),
    ] {
        lab.sh(&format!("kernels host/x {target}"))
            .is("blas.so", "host", verdict);
        for machine in ["--root host", "--machine node.json"] {
            assert_eq!(lab.0.run(&format!("doctor {machine}")).code, code);
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn a_system_library_with_gpu_code_counts() {
    Lab::new()
        .sh("lib host/usr/lib/libkernels.so cdna.o; lib app.so host/usr/lib/libkernels.so")
        .is("app.so", "host", "no no-code-for-target");
}

#[test]
#[ignore = "needs clang"]
fn a_private_hip_serves_only_what_would_load_it() {
    let lab = Lab::new();
    lab.sh("lib apps/one/one.so navi.o -Wl,-rpath,'$ORIGIN'; cp $F/libamdhip64.so.7 apps/one; lib apps/two/two.so navi.o")
        .is("apps/one", "bare", "yes")
        .is("apps/two", "bare", "no no-rocm")
        .is("apps", "bare", "unknown");
    // The printed line makes it a yes.
    let fix = &lab.0.run("check --json apps --root bare").json()["findings"][0]["fix"];
    lab.sh(&format!(
        "{}; {} check apps --root bare",
        fix.as_str().unwrap(),
        env!("CARGO_BIN_EXE_rocmkit")
    ));

    lab.sh(
        "mkdir -p envs/a/$P; python3 -m zipfile -e $F/torch-2.11*.whl envs/a/$P
            package envs/a/$P ext; lib envs/a/$P/ext/_ext.so navi.o",
    )
    .is("envs", "bare", "yes");
    for site in [
        "envs/b/$P",
        "envs/a/lib/python3.11/site-packages",
        "envs/target",
    ] {
        lab.sh(&format!(
            "package {site} ext; lib {site}/ext/_ext.so navi.o"
        ))
        .is("envs", "bare", "no no-rocm")
        .sh(&format!("rm -r {site}"));
    }
    lab.sh("package envs/b/$P torch; mkdir envs/b/$P/torch; cp $F/cpu.so envs/b/$P/torch")
        .is("envs", "host", "no cpu-build");

    lab.sh(
        "package v/$P one; cp -r apps/one v/$P; package v/$P two; HIP=6 lib v/$P/two/_two.so any.o",
    );
    assert_eq!(
        lab.verdict("v --gpu gfx1100 --rocm 6.3"),
        "no unsupported-format"
    );
    assert_eq!(lab.verdict("v --gpu gfx1100 --rocm 6.4"), "yes");
}

#[test]
#[ignore = "needs clang"]
fn torch_serves_no_program_and_no_other_venv() {
    let lab = Lab::new();
    let torch = "python3 -m zipfile -e $F/torch-2.11*.whl";
    lab.sh(&format!("{torch} v/$P; package v/$P tool; lib v/$P/tool/k.so navi.o"))
        .is("v", "bare", "yes")
        .sh("lib v/$P/tool/server navi.o")
        .is("v", "bare", "no no-rocm")
        .sh(&format!("{torch} w/$P/app/_vendor; package w/$P ext; lib w/$P/ext/k.so navi.o"))
        .is("w", "bare", "no no-rocm")
        .sh(&format!("mkdir -p box/.singularity.d; {torch} box/a/$P; package box/b/$P ext; lib box/b/$P/ext/k.so navi.o $F/libtorch_hip.so"))
        .is("box", "bare", "no no-rocm")
        .sh("mv box/a box/usr")
        .is("box", "bare", "yes");
}

#[test]
#[ignore = "needs clang"]
fn no_neighbour_supplies_a_library_that_nothing_leads_to() {
    Lab::new()
        .sh("lib apps/one/libk.so navi.o; lib apps/two/two.so navi.o apps/one/libk.so")
        .is("apps", "host", "unknown")
        .sh(r#"for e in a b; do mkdir -p c/$e/conda-meta; echo '{"name": "python", "version": "3.12"}' >c/$e/conda-meta/python.json
               package c/$e/$P ext; lib c/$e/$P/ext/e.so navi.o; done; cp $F/libamdhip64.so.7 c/a/lib"#)
        .is("c/a", "bare", "yes")
        .is("c/a/lib/python3.12/site-packages", "bare", "yes")
        .is("c", "bare", "no no-rocm")
        .sh("cp $F/libamdhip64.so.7 c/b/lib; lib c/b/lib/librocfft.so.0 cdna.o")
        .is("c", "bare", "yes");
}

#[test]
#[ignore = "needs clang"]
fn what_a_system_library_needs_is_followed_too() {
    Lab::new()
        .sh("plain() { clang-22 -shared -nostdlib -fuse-ld=lld -Wl,-soname,${1##*/} -o \"$@\" -x c /dev/null; }
             mkdir -p host/usr/lib; plain libdrm.so.2; plain host/usr/lib/libdrm_amdgpu.so.1 libdrm.so.2
             lib $R/librocrand.so.1 navi.o host/usr/lib/libdrm_amdgpu.so.1; lib app.so navi.o $R/librocrand.so.1")
        .is("app.so", "host", "no library-not-found")
        .sh("head -c 300 libdrm.so.2 >host/usr/lib/libdrm.so.2")
        .is("app.so", "host", "unknown")
        .sh("cp libdrm.so.2 host/usr/lib")
        .is("app.so", "host", "yes");
}

#[test]
#[ignore = "needs clang"]
fn a_shared_library_is_bound_anew_in_each_process() {
    Lab::new()
        .sh(
            "rm -r $R/rocblas; kernels $R gfx942; cp $F/libhipblas.so.3 $R; kernels apps/a gfx1100
             lib apps/a/a.so navi.o $F/librocblas.so.5 $F/libhipblas.so.3 -Wl,-rpath,'$ORIGIN'",
        )
        .is("apps", "host", "yes")
        .sh("lib apps/b/b.so navi.o $F/libhipblas.so.3")
        .is("apps", "host", "no rocblas-no-kernels");
}

#[test]
#[ignore = "needs clang"]
fn a_sandbox_is_judged_by_its_own_rocm() {
    let lab = Lab::new();
    let everywhere = |expected: &str| {
        lab.sh("tar -C all/box -cf box.tar .");
        for (path, root) in [
            ("all/box", "host"),
            ("all/box", "bare"),
            ("all", "host"),
            ("box.tar", "host"),
        ] {
            lab.is(path, root, expected);
        }
    };
    lab.sh("mkdir -p all/box/.singularity.d; lib all/box/app/a.so navi.o $F/librocblas.so.5");
    everywhere("no no-rocm");
    assert!(
        lab.0
            .run("check all/box --root host")
            .stdout
            .contains("--rocm option")
    );
    lab.sh("cd all/box; kernels opt/rocm-7.2.0/lib gfx942; cp $F/libamdhip64.so.7 opt/rocm-7.2.0/lib
            ln -s /opt/rocm-7.2.0 opt/rocm; ln -s /gone/libx.so opt/libx.so; mkdir etc; echo /opt/rocm/lib >etc/ld.so.conf");
    everywhere("no rocblas-no-kernels");
    lab.sh(r#"cd all/box; kernels mine gfx1100; mkdir .singularity.d/env
            echo 'export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:-"/mine"}"' >.singularity.d/env/10-docker2singularity.sh"#);
    everywhere("yes");
    lab.sh("head -c 300 $F/plain.so >all/box/opt/rocm-7.2.0/lib/librocrand.so.1");
    everywhere("yes");
    lab.sh("cd all/box/opt/rocm-7.2.0/lib; cp librocrand.so.1 libamdhip64.so.7");
    everywhere("unknown");
}

#[test]
#[ignore = "needs clang"]
fn a_folder_that_cannot_be_seen_is_not_an_empty_one() {
    let lab = Lab::new();
    lab.sh("H=/spack/hip-7.2/lib B=/spack/rocblas/lib; mkdir -p bare$H bare$H/../.spack; cp $F/libamdhip64.so.7 bare$H; kernels bare$B gfx1100
            lib spack.so navi.o $F/librocblas.so.5 -Wl,--disable-new-dtags,-rpath,$H:$B
            kernels host/old gfx942; lib pinned.so navi.o $F/librocblas.so.5 -Wl,-rpath,/old
            lib into.so navi.o -Wl,-rpath,/opt/rocm/lib; lib stale.so navi.o -Wl,-rpath,/build/lib:/opt/rocm-6.0.0/lib");
    assert_eq!(lab.verdicts("spack.so", "bare"), ["yes", "unknown"]);
    assert!(
        lab.0
            .run("check spack.so --machine node.json")
            .stdout
            .contains("/spack/rocblas/lib")
    );
    assert_eq!(
        lab.verdicts("pinned.so", "host"),
        ["no rocblas-no-kernels", "unknown"]
    );
    lab.is("into.so", "host", "yes")
        .is("stale.so", "host", "yes");
    for (args, expected) in [
        ("spack.so --root bare", "yes"),
        ("spack.so --gpu gfx1100", "unknown"),
        ("into.so --root host", "no missing-library"),
        ("into.so --machine node.json", "no missing-library"),
        ("into.so --gpu gfx1100", "no missing-library"),
    ] {
        assert_eq!(
            lab.verdict(&format!("{args} --rocm 6.4")),
            expected,
            "{args}"
        );
    }
    // Spack can also write the whole path into DT_NEEDED, and in a container it lies in root's home.
    lab.sh("lib stub.so -Wl,-soname,/spack/rocblas/lib/librocblas.so.5; lib bound.so navi.o stub.so -Wl,-rpath,/spack/hip-7.2/lib
            mkdir -p bare/root/spack/x/lib; cp $F/libamdhip64.so.7 bare/root/spack/x/lib
            package e/$P sp; lib e/$P/sp/a.so navi.o -Wl,-rpath,/root/spack/x/lib
            kernels host/opt/rocm/extra/lib gfx942; lib extra.so navi.o $F/librocblas.so.5 -Wl,-rpath,/opt/rocm/extra/lib")
        .is("extra.so", "host", "no rocblas-no-kernels");
    assert_eq!(
        ["bound.so", "e"].map(|it| lab.verdicts(it, "bare")),
        [["yes", "unknown"]; 2]
    );
    // Spack's stays even if it is the ROCm in use.
    let rocmkit = env!("CARGO_BIN_EXE_rocmkit");
    lab.sh(&format!(
        "ROCM_PATH=/spack/hip-7.2 {rocmkit} check spack.so --root bare --rocm 6.4"
    ));
}
