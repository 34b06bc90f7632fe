//! Dispatch packets, in the process's own address space.

use std::thread;

use rocmkit_sim::{Arg, Error, Fault, Launch, Module, Rig};

use crate::support::compile;

const TARGETS: [(&str, u32); 4] = [
    ("gfx90a", 64),
    ("gfx942", 64),
    ("gfx1100", 32),
    ("gfx1201", 32),
];

struct Process {
    rig: Rig,
    module: Module,
}

impl Process {
    fn upload(&mut self, words: &[u32]) -> u64 {
        let bytes: Vec<_> = words.iter().flat_map(|it| it.to_le_bytes()).collect();
        self.rig.upload(&bytes)
    }

    fn words(&self, address: u64) -> Vec<u32> {
        let bytes = self.rig.read(address);
        let words = bytes.as_chunks().0.iter();
        words.copied().map(u32::from_le_bytes).collect()
    }

    fn packet(&mut self, name: &str, launch: &Launch, args: &[Arg]) -> u64 {
        let kernel = self.module.kernel(name).unwrap();
        self.rig.packet(&kernel, launch, args).unwrap()
    }

    fn run(&mut self, name: &str, [groups, items]: [u32; 2], args: &[Arg]) -> Result<(), Error> {
        let packet = self.packet(name, &Launch::new([groups, 1, 1], [items, 1, 1]), args);
        self.rig.dispatch(packet)
    }
}

fn on_every_target(flags: &[&str], test: impl Fn(&mut Process)) {
    for target in TARGETS {
        let module = Module::load(&compile("process.hip", target, flags)).unwrap();
        for threads in [1, 3] {
            let (rig, module) = (Rig::new(&module, threads).unwrap(), module.clone());
            test(&mut Process { rig, module });
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn a_grid_may_end_in_partial_workgroups() {
    on_every_target(&[], |process| {
        let out = process.upload(&[0; 21 * 7 * 5]);
        let packet = process.packet(
            "count_items",
            &Launch::new([3, 2, 2], [8, 4, 3]),
            &[out.into()],
        );
        process
            .rig
            .write(packet + 12, &[21u32, 7, 5].map(u32::to_le_bytes).concat());
        process.rig.dispatch(packet).unwrap();
        assert_eq!(process.words(out), [1; 21 * 7 * 5]);
    });
}

#[test]
#[ignore = "needs clang"]
fn a_wave_that_spins_lets_the_others_go_on() {
    on_every_target(&[], |process| {
        let sums = process.upload(&[0; 200]);
        process.run("look_back", [200, 64], &[sums.into()]).unwrap();
        assert_eq!(process.words(sums)[199], 1 + 199 * 100);

        let (arrived, seen) = (process.upload(&[0]), process.upload(&[0; 300]));
        process
            .run(
                "meet",
                [300, 128],
                &[arrived.into(), seen.into(), 300u32.into()],
            )
            .unwrap();
        assert_eq!(process.words(seen), [300; 300]);

        let out = process.upload(&[0]);
        process
            .run("wait_for_a_wave", [1, 256], &[out.into()])
            .unwrap();
        assert_eq!(process.words(out), [42]);

        let answer = process.upload(&[0]);
        let one = Launch::new([1; 3], [1; 3]);
        let packet = process.packet("ask_the_host", &one, &[answer.into(), out.into()]);
        thread::scope(|scope| {
            let kernel = scope.spawn(|| process.rig.dispatch(packet).unwrap());
            while process.rig.interrupts().is_empty() && !kernel.is_finished() {
                thread::yield_now();
            }
            process.rig.write(answer, &[9]);
        });
        assert_eq!(
            (process.rig.interrupts(), process.words(out)),
            (vec![77], vec![10])
        );
    });
}

#[test]
#[ignore = "needs clang"]
fn atomics_of_all_threads_add_up() {
    on_every_target(&[], |process| {
        let (total, sum) = (process.upload(&[0; 2]), process.upload(&[0]));
        process
            .run("add_up", [300, 64], &[total.into(), sum.into()])
            .unwrap();
        assert_eq!(
            process.rig.read(total),
            ((300u64 * 20 * 63 * 32) << 20).to_le_bytes()
        );
        assert_eq!(process.words(sum), [6000f32.to_bits()]);
    });
}

#[test]
#[ignore = "needs clang"]
fn denormals_are_flushed_if_the_descriptor_says_so() {
    let inputs = [1e-40, 1e10, -1e-20, 1e-20, 1e-30, 1e10f32];
    let kept = [1e-40 * 1e10, -1e-20 * 1e-20, 1e-30 / 1e10f32];
    for (flags, expected) in [
        (&[][..], kept),
        (&["-fgpu-flush-denormals-to-zero"], [0.0, -0.0, 0.0]),
    ] {
        on_every_target(flags, |process| {
            let (input, out) = (
                process.upload(&inputs.map(f32::to_bits)),
                process.upload(&[1; 3]),
            );
            process
                .run("floats", [1, 1], &[input.into(), out.into()])
                .unwrap();
            assert_eq!(process.words(out), expected.map(f32::to_bits));
        });
    }
}

#[test]
#[ignore = "needs clang"]
fn a_stray_access_and_a_trap_are_faults() {
    on_every_target(&[], |process| {
        let out = process.upload(&[0; 4]);
        let mut poke =
            |out: u64, index: u32| process.run("poke", [2, 1], &[out.into(), index.into()]);
        poke(out, 3).unwrap();
        assert_eq!(poke(out, 0).unwrap_err().fault(), Some(Fault::Trap));
        assert_eq!(
            poke(u64::MAX - 5, 1).unwrap_err().fault(),
            Some(Fault::OutOfBounds)
        );
        let text = poke(0, 4).unwrap_err().to_string();
        for part in [
            "write of 4 bytes at 0x10",
            "`global_store_",
            "workgroup [0, 0, 0]",
        ] {
            assert!(text.contains(part), "{text}");
        }
    });
}
