use super::*;
use crate::{CodeRole, GpuCode, KernelFolder, KpackLookup, Member};

/// A file with one container of that role for each list.
fn member(path: &str, role: CodeRole, lists: &[&str]) -> Member {
    let code = |list: &&str| GpuCode::new(role.clone(), &list.parse::<TargetList>().unwrap());
    Member {
        path: path.to_owned(),
        code: lists.iter().map(code).collect(),
        ..Member::default()
    }
}

fn library(path: &str, bundles: &[&str]) -> Member {
    member(path, CodeRole::Bundle, bundles)
}

fn artifact(members: impl Into<Vec<Member>>) -> Artifact {
    Artifact {
        path: "a.whl".to_owned(),
        members: members.into(),
        ..Artifact::default()
    }
}

#[track_caller]
fn check(artifact: &Artifact, list: &str, expected: &[&str]) {
    let findings = expect(artifact, &list.parse().unwrap());
    let lines = findings
        .iter()
        .map(|it| format!("{}: {}", it.severity(), it.message()));
    assert_eq!(Vec::from_iter(lines), expected);
}

#[test]
fn a_gap_fails_and_the_rest_warns() {
    let torch = artifact([library(
        "t.so",
        &["gfx90a gfx942 gfx1100", "gfx942", "gfx942"],
    )]);
    check(
        &torch,
        "gfx942",
        &["warning: t.so holds code for gfx90a gfx1100, which the list does not name"],
    );
    check(
        &torch,
        "gfx90a gfx942 gfx950 gfx1100",
        &[
            "error: t.so holds no code for gfx950",
            "warning: t.so covers less than the list in 2 of its 3 bundles",
        ],
    );
    check(
        &artifact([library("k.so", &["gfx942 gfx90a"])]),
        "gfx90a gfx942",
        &[],
    );
    check(
        &artifact([]),
        "gfx942",
        &["error: a.whl holds no AMD GPU code"],
    );
}

#[test]
fn features_and_generic_targets() {
    let built = |list| artifact([library("k.so", &[list])]);
    check(&built("gfx90a:xnack- gfx90a:xnack+"), "gfx90a", &[]);
    check(&built("gfx90a"), "gfx90a:xnack-", &[]);
    check(
        &built("gfx90a:xnack-"),
        "gfx90a",
        &["warning: k.so covers gfx90a with only some settings of xnack or sramecc"],
    );
    check(
        &built("gfx90a:xnack+"),
        "gfx90a",
        &["error: k.so holds no code for gfx90a"],
    );
    check(
        &built("gfx12-generic amdgcnspirv"),
        "gfx12-generic amdgcnspirv",
        &[],
    );
    check(
        &built("gfx12-generic"),
        "gfx1201",
        &["warning: k.so holds code for gfx12-generic, which the list does not name"],
    );
    check(
        &built("gfx1201"),
        "gfx1201 gfx12-generic",
        &["error: k.so holds no code for gfx12-generic"],
    );
    check(
        &built("gfx1250"),
        "gfx1250 gfx1250-strict amdgcnspirv",
        &["error: k.so holds no code for gfx1250-strict amdgcnspirv"],
    );
}

#[test]
fn alternatives_are_reported_one_by_one() {
    let per_release = artifact([
        library("b_rocm64.so", &["gfx90a"]),
        library("b_rocm70.so", &["gfx90a"]),
        library("b_rocm72.so", &["gfx90a gfx950"]),
    ]);
    check(
        &per_release,
        "gfx90a gfx950",
        &[
            "error: b_rocm64.so holds no code for gfx950",
            "error: b_rocm70.so holds no code for gfx950",
        ],
    );

    let per_target = artifact([
        library("gfx90a/k.so", &["gfx90a"]),
        library("gfx110X/k.so", &["gfx1100 gfx1101"]),
    ]);
    check(
        &per_target,
        "gfx90a gfx1100 gfx1101 gfx950",
        &[
            "error: gfx*/k.so holds no code for gfx950",
            "note: gfx*/k.so comes in 2 builds",
        ],
    );
    let note = &expect(&per_target, &"gfx90a gfx1100 gfx1101".parse().unwrap())[0];
    assert_eq!(
        note.evidence(),
        ["gfx90a/k.so: gfx90a", "gfx110X/k.so: gfx1100 gfx1101"]
    );
}

#[test]
fn a_gpu_gets_the_build_that_bears_its_name() {
    let swapped = artifact([
        library("gfx942/k.so", &["gfx942 gfx950"]),
        library("gfx950/k.so", &["gfx942"]),
        library("gfx12-generic/k.so", &["gfx12-generic"]),
    ]);
    check(
        &swapped,
        "gfx942 gfx950 gfx12-generic",
        &[
            "error: gfx*/k.so holds no code for gfx950",
            "note: gfx*/k.so comes in 3 builds",
        ],
    );
}

#[test]
fn loose_code_objects_count_together() {
    let pool = [
        member("a.co", CodeRole::Pool, &["gfx942"]),
        member("b.co", CodeRole::Pool, &["gfx950"]),
    ];
    let gap = "the set of 2 files such as a.co holds no code for gfx90a";
    check(&artifact(pool.clone()), "gfx942 gfx950", &[]);
    check(
        &artifact(pool.clone()),
        "gfx90a gfx942 gfx950",
        &[&format!("error: {gap}")],
    );
    let beside = [&pool[..], &[library("k.so", &["gfx90a gfx942 gfx950"])]].concat();
    check(
        &artifact(beside),
        "gfx90a gfx942 gfx950",
        &[&format!("warning: {gap}")],
    );
}

#[test]
fn kpack_archives_belong_to_their_library() {
    let lookup = KpackLookup {
        keys: vec!["k.so#0".to_owned()],
        paths: vec!["x.kpack".to_owned()],
    };
    let host = Member {
        kpack: Some(lookup),
        ..library("k.so", &[])
    };
    let pack = |target| member("x.kpack", CodeRole::Kpack("k.so#0".to_owned()), &[target]);
    check(
        &artifact([host.clone(), pack("gfx942"), pack("gfx950")]),
        "gfx942 gfx950",
        &[],
    );
    let misplaced = Member {
        path: "elsewhere/x.kpack".to_owned(),
        ..pack("gfx942")
    };
    check(
        &artifact([host.clone(), misplaced]),
        "gfx942",
        &["error: k.so holds no code for gfx942"],
    );
    check(
        &artifact([host]),
        "gfx942",
        &["error: k.so holds no code for gfx942"],
    );
    check(&artifact([pack("gfx942")]), "gfx942", &[]);
}

/// llama.cpp's image compiled for targets that its rocBLAS had no files for.
#[test]
fn a_shipped_rocblas_must_cover_the_list() {
    let mut folder = KernelFolder::new(Component::Rocblas, "rocblas/library".to_owned(), None);
    folder.processors.insert(Processor::from_static("gfx908"));
    let image = Artifact {
        kernel_folders: vec![folder],
        ..artifact([library("ggml.so", &["gfx906 gfx908"])])
    };
    check(
        &image,
        "gfx906 gfx908",
        &["error: rocBLAS in rocblas/library has no kernels for gfx906"],
    );
}
