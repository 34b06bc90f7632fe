//! A whole is never better than its parts, and a file is the same however it is come upon.

use rocmkit_api::MachineSpec;
use rocmkit_compat::Verdict;
use testkit::elf::Library;

use crate::ask::{self, Said};
use crate::host::{HIP, HIPBLAS, Host, ROCBLAS, ROCRAND, library, soname};
use crate::software::{Piece, Workshop};
use crate::tally::{Tally, seeds};

/// Judges a piece, and holds it to each of its parts.
fn judge(piece: &Piece, machine: &MachineSpec, tally: &mut Tally) -> Said {
    let whole = ask::check(&piece.path, machine);
    let mut worst = None;
    for part in &piece.parts {
        let said = judge(part, machine, tally);
        let best = match said.verdict {
            Verdict::No if piece.has_loose_rocm && whole.has("library-not-found") => {
                Verdict::Unknown
            }
            verdict => verdict,
        };
        let seen = (&piece.path, &whole, &part.path, &said);
        tally.require(
            "no better than a part",
            whole.verdict.worst(best) == whole.verdict,
            seen,
        );
        worst = Some(said.verdict.worst(worst.unwrap_or(Verdict::Yes)));
    }
    worst.inspect(|it| tally.meet("the worst part", it));
    whole
}

#[test]
fn a_folder_is_never_better_than_its_worst_part() {
    let mut tally = Tally::default();
    for seed in seeds(45) {
        let mut host = Host::random(seed);
        let mut workshop = Workshop::beside(&mut host);
        let parts = vec![workshop.folder("all/a"), workshop.folder("all/b")];
        let whole = Piece::new(workshop.tree.at("all"), parts);
        let rocm = (seed % 3 == 0).then(|| host.tree.release());
        tally.case(format!(
            "{}{}\n  named ROCm: {rocm:?}",
            host.describe(),
            workshop.tree.recipe
        ));
        let machine = rocm.map_or(host.spec(), |it| ask::named(host.tree.gpu, it));
        judge(&whole, &machine, &mut tally);
    }
    let kinds = [
        "the worst part: Yes",
        "the worst part: No",
        "the worst part: Unknown",
    ];
    tally.finish(4, &kinds);
}

#[test]
fn a_sandbox_is_judged_alike_on_every_host() {
    let mut tally = Tally::default();
    for seed in seeds(25) {
        let mut host = Host::random(seed);
        let mut workshop = Workshop::beside(&mut host);
        let path = workshop.sandbox("box").path;
        tally.case(host.describe() + &workshop.tree.recipe);
        let here = ask::check(&path, &host.spec());
        let bare = ask::check(&path, &Host::bare(host.tree.gpu).spec());
        tally.meet("sandbox", here.verdict);
        tally.same(
            "with the host's ROCm and with none",
            here.verdict,
            bare.verdict,
            (&here, &bare),
        );
    }
    tally.finish(2, &["sandbox: Yes", "sandbox: No"]);
}

#[test]
fn a_library_is_the_same_named_or_loaded() {
    let mut tally = Tally::default();
    for seed in seeds(45) {
        let mut host = Host::random(seed);
        let mut workshop = Workshop::beside(&mut host);
        // Each file, and the run path that leads to it.
        let mut files = vec![(workshop.library("own/libown.so").path, "$ORIGIN/own")];
        // Those of the install that the loader meets first.
        if let Some(folder) = host
            .variables
            .get("LD_LIBRARY_PATH")
            .or(host.folders.first())
        {
            let names = [ROCRAND, ROCBLAS, HIPBLAS, HIP].map(|it| soname(it, host.rocm).unwrap());
            files.extend(names.map(|it| (host.tree.at(folder).join(it), folder.as_str())));
        }
        for (file, folder) in files.into_iter().filter(|it| it.0.exists()) {
            let name = file.file_name().unwrap().to_str().unwrap();
            tally.case(format!(
                "{}{}\n  {folder}/{name}",
                host.describe(),
                workshop.tree.recipe
            ));
            let user = Library {
                runpath: Some(folder.to_owned()),
                ..library(&[name], &[])
            };
            let user = workshop.tree.write("libuser.so", user.bytes());
            let [named, loaded] = [file.clone(), user].map(|it| ask::check(&it, &host.spec()));
            tally.meet("named", named.verdict);
            tally.meet("damaged", named.has("unreadable"));
            tally.same(
                "named and loaded",
                named.verdict,
                loaded.verdict,
                (&named, &loaded),
            );
        }
    }
    tally.finish(
        4,
        &["named: Yes", "named: No", "named: Unknown", "damaged: true"],
    );
}
