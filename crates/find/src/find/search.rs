//! Which builds `find` tries, in which order, and when it stops.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use pep440_rs::Version;
use rocmkit_api::find::Skipped;
use rocmkit_compat::check::codes;
use rocmkit_compat::knowledge::behind_placeholder;
use rocmkit_compat::{Code, Machine, Report, Severity, Verdict};
use rocmkit_scan::python::fields;

use super::extras;
use crate::error::Result;
use crate::index::File;
use crate::reader::{is_rocm_source, shown};
use crate::resolve::{self, Flow, Pick, Policy, Resolver};
use crate::stages;

/// The search for a yes ends after so many sets that are unknown, or after one and so many bytes.
const UNKNOWN_SETS: usize = 8;
const BYTES_AFTER_UNKNOWN: u64 = 256 << 20;
/// It ends with no set after so many bytes, once it has read [`LEAST_SETS`] whole.
const BYTES: u64 = 1 << 30;
const LEAST_SETS: usize = 5;

/// Causes that lie between two packages, so that another version of either may cure them.
const OF_THE_SET: [Code; 4] = [
    codes::BUILT_FOR_OTHER_ROCM,
    codes::TWO_HIP_RUNTIMES,
    codes::MISSING_LIBRARY,
    codes::MISSING_SYMBOL_VERSION,
];

pub(super) struct Judged {
    pub(super) picks: Vec<Pick>,
    pub(super) verdict: Verdict,
    pub(super) report: Report,
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) skipped: Vec<Skipped>,
    /// The sets that will not run, the newest first.
    pub(super) rejected: Vec<Judged>,
    /// Whether older versions were left untried.
    pub(super) gave_up: bool,
    sets_read: usize,
    unknown_sets: usize,
}

pub(super) struct Search<'a> {
    resolver: &'a Resolver<'a>,
    machine: &'a Machine,
    best: RefCell<Option<Judged>>,
    log: RefCell<Log>,
}

impl<'a> Search<'a> {
    pub(super) fn new(resolver: &'a Resolver<'a>, machine: &'a Machine) -> Self {
        Self {
            resolver,
            machine,
            best: RefCell::default(),
            log: RefCell::default(),
        }
    }

    pub(super) fn finish(self) -> (Option<Judged>, Log) {
        let (best, mut log) = (self.best.into_inner(), self.log.into_inner());
        if let Some(best) = &best {
            let is_newer = |it: &Skipped| {
                let picked = best.picks.iter().find(|pick| pick.file.name == it.name);
                let version = it.version.split('+').next().and_then(|it| it.parse().ok());
                picked.is_some_and(|pick| {
                    pick.file.version.to_string() != it.version
                        && Some(pick.file.version.clone().without_local()) <= version
                })
            };
            log.skipped.retain(is_newer);
        }
        log.skipped.sort_by_cached_key(|it| {
            (it.name.clone(), Reverse(it.version.parse::<Version>().ok()))
        });
        (best, log)
    }

    /// Why its name and its link rule a file out.
    fn flaw(&self, file: &File) -> Option<&'static str> {
        let label = file.label();
        let gpu = self.machine.devices().first()?.target()?.processor();
        Some(match () {
            () if file.link.is_yanked => "it is yanked",
            () if behind_placeholder(&file.name, &file.version.to_string(), gpu).is_some() => {
                "it is a placeholder"
            }
            () if label.starts_with("cu") && label.contains(|c: char| c.is_ascii_digit()) => {
                "it is built for CUDA"
            }
            () if label.starts_with("cpu") || label.starts_with("xpu") => {
                "it is not built for AMD GPUs"
            }
            () => return None,
        })
    }

    /// The pick to replace, and why.
    fn blame(&self, judged: &Judged) -> (usize, String) {
        let report = &judged.report;
        let worst = report
            .artifacts()
            .iter()
            .rposition(|it| it.verdict() == report.verdict());
        let errors = || {
            report
                .findings()
                .iter()
                .filter(|it| it.severity() == Severity::Error)
        };
        let cause = report.findings().first().map_or("", |it| it.message());
        let at = worst.filter(|_| !errors().any(|it| OF_THE_SET.contains(&it.code())));
        (at.unwrap_or(usize::MAX), cause.to_owned())
    }
}

impl Policy for Search<'_> {
    /// The newest version first. Of one version: the first publisher's, then the newest ROCm's.
    fn order(
        &self,
        mut files: Vec<Rc<File>>,
        picks: &[Pick],
        is_dependency: bool,
    ) -> Vec<Rc<File>> {
        files.retain(|file| {
            self.flaw(file).inspect(|it| self.skip(file, it)).is_none()
                && (file.is_wheel() || is_rocm_source(file))
        });
        // A pin leaves the label out, so pip would mix builds for two releases.
        let rocm = picks.iter().find_map(|it| it.file.rocm());
        let is_mixed = |file: &File| {
            rocm.zip(file.rocm())
                .is_some_and(|(one, other)| one != other)
        };
        files.retain(|it| is_dependency || !is_mixed(it));
        let indexes = &self.resolver.catalog.indexes;
        let owner = |at: usize| indexes[at].publisher.map(|it| it.owner);
        files.sort_by_cached_key(|file| {
            let is_early = file.version.any_prerelease() && !self.resolver.takes_prereleases;
            let is_apart = !picks.is_empty() && !picks.iter().any(|it| it.file.index == file.index);
            let rank = file
                .index
                .and_then(|own| (0..indexes.len()).position(|it| owner(it) == owner(own)));
            (
                is_mixed(file) || is_apart && file.rocm().is_none() && rocm.is_some(),
                is_early,
                Reverse(file.version.clone().without_local()),
                is_apart,
                rank,
                Reverse(file.rocm()),
            )
        });
        files
    }

    fn extras(
        &self,
        file: &File,
        metadata: &str,
        asked: &BTreeSet<String>,
    ) -> Vec<BTreeSet<String>> {
        let needs_cuda = |it: &str| {
            (it.starts_with("nvidia-") || it.starts_with("cuda-"))
                && !it.contains("extra")
                && !it.starts_with("nvidia-ml")
        };
        if file.name == "torch" && fields(metadata, "Requires-Dist").any(needs_cuda) {
            self.skip(file, "it is built for CUDA");
            return Vec::new();
        }
        extras::to_try(file, metadata, asked, self.machine)
    }

    fn skip(&self, file: &File, cause: &str) {
        let (name, version) = (file.name.clone(), file.version.to_string());
        let own = format!("{name} {version}");
        let cause = match cause.strip_prefix(&own) {
            Some(rest) => rest
                .strip_prefix(": ")
                .map_or(format!("it{rest}"), str::to_owned),
            None => cause.to_owned(),
        };
        let mut log = self.log.borrow_mut();
        if !log
            .skipped
            .iter()
            .any(|it| (&it.name, &it.version) == (&name, &version))
        {
            log.skipped.push(Skipped {
                name,
                version,
                cause,
            });
        }
    }

    fn accept(&self, picks: &[Pick]) -> Result<Flow> {
        let (reader, all) = (self.resolver.reader, RefCell::new(picks.to_vec()));
        let more = || {
            let files = self.resolver.unnamed(picks)?;
            let pick = |file: &Rc<File>| Pick {
                file: file.clone(),
                extras: BTreeSet::new(),
                named: Some(BTreeSet::new()),
            };
            all.borrow_mut().extend(files.iter().map(pick));
            Ok(resolve::inputs(&files))
        };
        let checker = stages::read_for(
            reader,
            resolve::inputs(picks.iter().map(|it| &it.file)),
            self.machine,
            more,
        )?;
        let report = checker.judge(self.machine);
        let has = |code| report.findings().iter().any(|it| it.code() == code);
        let verdict = match report.verdict() {
            _ if has(codes::PLACEHOLDER_PACKAGE) || !report.unreadable().is_empty() => Verdict::No,
            // Hiding the integrated GPU is all that it takes, and the finding says how.
            Verdict::No if has(codes::IGPU_UNCOVERED) => {
                let cards = self.machine.deciding_devices().into_iter().cloned();
                checker
                    .judge(&self.machine.clone().with_devices(Vec::from_iter(cards)))
                    .verdict()
            }
            verdict => verdict,
        };
        let judged = Judged {
            picks: all.into_inner(),
            verdict,
            report,
        };
        if verdict == Verdict::Yes {
            self.best.replace(Some(judged));
            return Ok(Flow::Stop);
        }
        let (at, cause) = self.blame(&judged);
        self.skip(
            &picks[0].file,
            &cause.replace(&shown(&picks[0].file.link.address), "it"),
        );
        let (mut log, mut best) = (self.log.borrow_mut(), self.best.borrow_mut());
        log.sets_read += usize::from(!checker.has_listings());
        match verdict {
            Verdict::No => log.rejected.push(judged),
            _ => {
                best.get_or_insert(judged);
                log.unknown_sets += 1;
            }
        }
        let received = reader.received.get();
        log.gave_up = log.unknown_sets == UNKNOWN_SETS
            || best.is_some() && received > BYTES_AFTER_UNKNOWN
            || received > BYTES && log.sets_read >= LEAST_SETS;
        Ok(if log.gave_up {
            Flow::Stop
        } else {
            Flow::Retry(at)
        })
    }
}
