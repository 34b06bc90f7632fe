//! Hardware tests, which `cargo xtask test --gpu` runs.

use rocmkit_smi::{BackendKind, Device, Smi};

#[test]
#[ignore = "needs an AMD GPU"]
fn every_gpu_describes_itself() {
    let smi = Smi::options().backend(BackendKind::Sysfs).open().unwrap();
    assert_eq!((smi.access(), smi.problems()), (Ok(()), &[][..]));
    assert!(smi.devices().count() > 0);
    for gpu in smi.devices() {
        let facts = gpu.target().unwrap().facts();
        assert!(
            facts.is_none_or(|facts| Some(facts.wave_size()) == gpu.wave_size()),
            "{gpu:?}"
        );
        assert!(
            gpu.compute_units().is_some() && gpu.vram_total().unwrap().is_some(),
            "{gpu:?}"
        );
    }
    // Readings change from call to call, so the replay is held to what does not.
    let lasting = |smi: &Smi| -> Vec<_> {
        let of = |gpu: Device<'_>| (format!("{gpu:?}"), gpu.vram_total(), gpu.xgmi_peers());
        smi.all_devices().map(of).collect()
    };
    let replayed = Smi::options().replay(smi.record()).open().unwrap();
    assert_eq!(lasting(&replayed), lasting(&smi));
}

#[test]
#[ignore = "needs an AMD GPU"]
fn the_installed_library_agrees_with_sysfs() {
    let (smi, sysfs) = (
        Smi::open().unwrap(),
        Smi::options().backend(BackendKind::Sysfs).open().unwrap(),
    );
    assert_ne!(
        smi.backend().kind(),
        BackendKind::Sysfs,
        "{:?}",
        smi.passed_over()
    );
    for (gpu, same) in smi.devices().zip(sysfs.devices()) {
        let told = smi.backend().identity(gpu.address()).unwrap();
        assert!(
            told.target
                .is_none_or(|target| Some(target) == same.target()),
            "{told:?}"
        );
        assert_eq!(
            (told.hive, gpu.vram_total(), gpu.xgmi_peers()),
            (same.hive(), same.vram_total(), same.xgmi_peers())
        );
    }
}
