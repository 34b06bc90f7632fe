//! Draws the cases, and keeps count of what they showed.

use std::collections::BTreeMap;
use std::env;
use std::fmt::{Debug, Write};

use fastrand::Rng;

fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name}={text}"));
    env::var(name).map_or(default, parse)
}

fn scaled(count: usize) -> usize {
    count * setting("ROCMKIT_CASES", 1) as usize
}

/// A seed for each of `count` cases.
pub(crate) fn seeds(count: usize) -> impl Iterator<Item = u64> {
    let mut rng = Rng::with_seed(setting("ROCMKIT_SEED", 0));
    (0..scaled(count)).map(move |_| rng.u64(..))
}

/// At most `count` of the cases.
pub(crate) fn sample<T>(cases: impl IntoIterator<Item = T>, count: usize) -> Vec<T> {
    let mut cases = Vec::from_iter(cases);
    Rng::with_seed(setting("ROCMKIT_SEED", 0)).shuffle(&mut cases);
    cases.truncate(scaled(count));
    cases
}

/// Says yes to one case in `share`, for the slowest questions.
pub(crate) fn draw(share: usize) -> impl FnMut() -> bool {
    let (mut rng, drawn) = (Rng::with_seed(setting("ROCMKIT_SEED", 0)), scaled(1));
    move || rng.usize(..share) < drawn
}

/// One of the choices, each as likely as its weight.
pub(crate) fn pick<T: Copy>(rng: &mut Rng, choices: &[(usize, T)]) -> T {
    let all = choices.iter().flat_map(|it| vec![it.1; it.0]);
    rng.choice(Vec::from_iter(all)).expect("a choice")
}

/// What one test has met. A test goes on past a disagreement, so that it can show each kind.
#[derive(Default)]
pub(crate) struct Tally {
    case: String,
    met: BTreeMap<String, usize>,
    broken: BTreeMap<String, Vec<String>>,
}

impl Tally {
    /// Describes the case that the next calls are about.
    pub(crate) fn case(&mut self, description: impl Into<String>) {
        self.case = description.into();
    }

    /// Counts a case of this kind.
    pub(crate) fn meet(&mut self, what: &str, kind: impl Debug) {
        *self.met.entry(format!("{what}: {kind:?}")).or_default() += 1;
    }

    pub(crate) fn require(&mut self, rule: &str, holds: bool, seen: impl Debug) {
        if !holds {
            let cases = self.broken.entry(rule.to_owned()).or_default();
            cases.push(format!("{}\n{seen:?}", self.case));
        }
    }

    pub(crate) fn same<T: PartialEq + Debug>(&mut self, rule: &str, a: T, b: T, seen: impl Debug) {
        self.require(rule, a == b, format_args!("{a:?} against {b:?}\n{seen:?}"));
    }

    /// Fails if a rule was broken, or if fewer than `least` cases of one of these kinds were met.
    #[track_caller]
    pub(crate) fn finish(self, least: usize, kinds: &[&str]) {
        let mut text = String::new();
        for (rule, mut cases) in self.broken {
            cases.sort_by_key(String::len);
            writeln!(text, "\n==== broken {} times: {rule}", cases.len()).unwrap();
            for case in cases.iter().take(3) {
                writeln!(text, "---- {case}").unwrap();
            }
        }
        for kind in kinds {
            if self.met.get(*kind).is_none_or(|&count| count < least) {
                writeln!(text, "\n==== fewer than {least} cases of {kind}").unwrap();
            }
        }
        assert!(text.is_empty(), "{text}\nmet {:#?}", self.met);
    }
}
