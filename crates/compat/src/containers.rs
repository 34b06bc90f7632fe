//! Judges each image on the machine as it looks from inside, and the other artifacts as it is.

use crate::check::codes;
use crate::shell::shell_word;
use crate::{Artifact, Finding, Machine, Report, check};

/// A machine as a container sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Container {
    /// With the devices that the container's variables leave.
    pub machine: Machine,
    /// The variables that steer HIP, and that the image sets.
    pub own: Vec<(String, String)>,
    /// Those of the host that do not reach it.
    pub withheld: Vec<(String, String)>,
}

impl Container {
    fn note(&self) -> Finding {
        let line = |whose: &str, (name, value): &(String, String)| {
            format!("{whose}: {}={}", shell_word(name), shell_word(value))
        };
        let own = self.own.iter().map(|it| line("set by the image", it));
        let withheld = self.withheld.iter();
        let withheld = withheld.map(|it| line("set on the host, and not passed in", it));
        let message = "it was judged with the container's own variables";
        own.chain(withheld)
            .fold(
                Finding::note(codes::IMAGE_VARIABLES, message),
                Finding::with_evidence,
            )
            .with_fix(
                "change them in the image, or for one start with docker's -e or Apptainer's --env",
            )
    }
}

/// [`check`](fn@check), where some artifacts run in a container.
pub fn check_each(artifacts: Vec<(Artifact, Option<Container>)>, machine: &Machine) -> Report {
    let mut groups: Vec<(Option<Container>, Vec<Artifact>)> = Vec::new();
    let mut order = Vec::new();
    for (artifact, container) in artifacts {
        let group = groups.iter().position(|it| it.0 == container);
        let group = group.unwrap_or_else(|| {
            groups.push((container, Vec::new()));
            groups.len() - 1
        });
        order.push((group, groups[group].1.len()));
        groups[group].1.push(artifact);
    }
    let judge = |(container, artifacts): &(Option<Container>, Vec<Artifact>)| match container {
        Some(container) => check(artifacts, &container.machine).with_note(container.note()),
        None => check(artifacts, machine),
    };
    let mut reports = Vec::from_iter(groups.iter().map(judge));
    match reports.len() {
        0 => check(&[], machine),
        1 => reports.remove(0),
        _ => Report::merged(reports, &order),
    }
}
