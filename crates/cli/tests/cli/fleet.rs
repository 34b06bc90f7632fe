//! `--machines`, and `snapshot --output`.

use std::fs;

use testkit::sysfs::{self, Gpu, MI210, RX_6600};

use crate::support::Scratch;

impl Scratch {
    /// Writes the snapshot of a machine with this ROCm as each of these nodes.
    fn nodes(&self, gpus: &[Gpu], rocm: &str, numbers: impl IntoIterator<Item = usize>) -> &Self {
        self.sh("rm -rf root");
        sysfs::write_machine(&self.path("root"), gpus);
        let runtime = format!("libamdhip64.so.{}", &rocm[..1]);
        self.write("root/opt/rocm/.info/version", rocm)
            .write("root/etc/ld.so.conf", "/opt/rocm/lib\n");
        self.copy(&format!("root/opt/rocm/lib/{runtime}"), &runtime);
        let snapshot = self.run("snapshot --root root").stdout;
        numbers.into_iter().fold(self, |it, number| {
            it.write(&format!("nodes/node{number:03}.json"), &snapshot)
        })
    }
}

fn cluster() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .nodes(&[MI210], "7.2.0", 1..=126)
        .nodes(&[MI210], "6.4.1", [127, 129])
        .nodes(&[RX_6600], "7.2.0", [128])
        .copy("k.so", "plain.so");
    scratch
}

#[test]
fn each_node_gets_the_verdict_that_it_gets_alone() {
    let scratch = cluster();
    for command in [
        "check k.so",
        "check k.so --rocm 6.4",
        "check k.so --rocm 7.2 --expect gfx90a",
        "doctor",
        "doctor --rocm 10.1",
    ] {
        let run = scratch.run(&format!("{command} --machines nodes --json"));
        let machines = run.json()["machines"].clone();
        assert_eq!(machines.as_array().unwrap().len(), 129);
        let mut codes = Vec::new();
        for number in [1, 126, 127, 128] {
            let alone = scratch
                .run(&format!("{command} --machine nodes/node{number:03}.json"))
                .code;
            assert_eq!(machines[number - 1]["name"], format!("node{number:03}"));
            assert_eq!(
                machines[number - 1]["verdict"],
                ["yes", "no", "", "unknown"][alone as usize],
                "{command} {number}"
            );
            codes.push(alone);
        }
        assert_eq!(
            Some(run.code),
            [1, 3, 0].into_iter().find(|it| codes.contains(it))
        );
    }
    insta::assert_snapshot!(scratch.run("check k.so --machines nodes"));
}

#[test]
fn a_damaged_snapshot_is_named_and_the_rest_are_judged() {
    let scratch = Scratch::new();
    scratch
        .nodes(&[MI210], "7.2.0", 1..=3)
        .copy("k.so", "plain.so")
        .write("nodes/README", "")
        .write("nodes/.tmp1.json", "{");
    scratch.sh("truncate -s 100 nodes/node002.json; mkfifo nodes/pipe.json; mv nodes/node003.json nodes/node003.JSON");
    let run = scratch.run("check k.so --machines nodes --json");
    let verdicts = Vec::from_iter(
        run.json()["machines"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["verdict"].as_str().unwrap().to_owned()),
    );
    assert_eq!(
        (run.code, &*verdicts.join(" "), &run.json()["verdict"]),
        (2, "yes unknown yes unknown", &"unknown".into())
    );
    assert!(
        ["nodes/node002.json", "pipe.json", "README was passed over"]
            .iter()
            .all(|it| run.stderr.contains(it)),
        "{run}"
    );
    assert!(
        scratch
            .run("check k.so --machines nodes")
            .stdout
            .starts_with("unknown: it will run on 2 of 4 machines")
    );
    scratch.sh("mkdir none");
    assert!(
        scratch
            .run("doctor --machines none")
            .stderr
            .contains("none holds no snapshot")
    );
}

#[test]
fn the_text_fits_forty_lines_however_the_nodes_differ() {
    let scratch = cluster();
    let snapshot = fs::read_to_string(scratch.path("nodes/node128.json")).unwrap();
    for number in 0..30 {
        scratch.write(
            &format!("nodes/odd{number}.json"),
            snapshot.replace("7.2.0", &format!("7.2.{number}")),
        );
    }
    for command in ["check k.so", "doctor"] {
        let run = scratch.run(&format!("{command} --machines nodes"));
        assert!(
            (20..=40).contains(&run.stdout.lines().count()) && run.stdout.contains("node[001-126]"),
            "{run}"
        );
    }
}

#[test]
fn a_node_writes_its_own_file_and_leaves_nothing_else() {
    let scratch = Scratch::new();
    scratch
        .nodes(&[MI210], "7.2.0", [])
        .write("root/etc/hostname", "gpu7.hpc\n")
        .write("all/new/gpu7.hpc.json", "old");
    let run = scratch.run("snapshot --root root --output all/new");
    assert_eq!((run.code, &*run.stdout), (0, ""));
    assert_eq!(
        fs::read_to_string(scratch.path("all/new/gpu7.hpc.json")).unwrap(),
        scratch.run("snapshot --root root").stdout
    );
    assert_eq!(scratch.run("snapshot --output here").code, 0);
    scratch.sh("[ \"$(ls -A all/new here | xargs)\" = \"all/new: gpu7.hpc.json here: $(uname -n).json\" ]; touch x; [ $(stat -c %a x) = $(stat -c %a here/*) ]");
    scratch.write("root/etc/hostname", "../up");
    assert_eq!(scratch.run("snapshot --root root --output all").code, 2);
}
