//! Puts a question to each command, and reads the answers in one form.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use gfx_arch::{Processor, TargetId};
use rocm_version::{ReleaseLine, RocmVersion};
use rocmkit_api::{CheckQuery, DoctorQuery, MachineSpec, MatrixQuery, Outcome, TargetsQuery};
use rocmkit_compat::{Finding, Report, Severity, Verdict};
use rocmkit_lint::Linter;

/// What a command said.
#[derive(Clone)]
pub(crate) struct Said {
    pub(crate) verdict: Verdict,
    pub(crate) findings: Vec<Finding>,
    /// What `doctor` found in order.
    pub(crate) sound: Vec<String>,
    /// The releases with which `check` would say yes.
    pub(crate) releases: Vec<ReleaseLine>,
}

impl Said {
    fn new(outcome: Outcome, findings: &[Finding]) -> Self {
        Self {
            verdict: match outcome {
                Outcome::Yes => Verdict::Yes,
                Outcome::No => Verdict::No,
                Outcome::Unknown | Outcome::BadInput => Verdict::Unknown,
            },
            findings: findings.to_vec(),
            sound: Vec::new(),
            releases: Vec::new(),
        }
    }

    /// Its findings whose code starts with this.
    pub(crate) fn of(&self, code: &str) -> impl Iterator<Item = &Finding> {
        let findings = self.findings.iter();
        findings.filter(move |it| it.code().name().starts_with(code))
    }

    pub(crate) fn has(&self, code: &str) -> bool {
        self.of(code).next().is_some()
    }

    /// The grade of its findings with this code.
    pub(crate) fn grade(&self, code: &str) -> Verdict {
        grade(self.of(code))
    }

    /// The severities and messages of its findings with these codes.
    pub(crate) fn messages(&self, codes: &[&str]) -> BTreeSet<(Severity, &str)> {
        let findings = codes.iter().flat_map(|code| {
            let all = self.findings.iter();
            all.filter(move |it| it.code().name() == *code)
        });
        findings.map(|it| (it.severity(), it.message())).collect()
    }

    /// The value of `HSA_OVERRIDE_GFX_VERSION` that a fix or a stopgap offers.
    pub(crate) fn offered_override(&self) -> Option<&str> {
        let findings = self.findings.iter();
        let findings = findings.filter(|it| it.code().name() != "known-issue");
        let mut advice = findings.flat_map(|it| it.stopgap().into_iter().chain(it.fix()));
        let (_, rest) = advice.find_map(|it| it.split_once("HSA_OVERRIDE_GFX_VERSION="))?;
        rest.split([' ', ';']).next()
    }
}

impl From<&Report> for Said {
    fn from(report: &Report) -> Self {
        Self {
            verdict: report.verdict(),
            releases: report.rocm_releases().to_vec(),
            ..Self::new(Outcome::Yes, report.findings())
        }
    }
}

impl fmt::Debug for Said {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:?}", self.verdict)?;
        for it in &self.findings {
            let (severity, code) = (it.severity(), it.code().name());
            writeln!(f, "  {severity:?}[{code}] {}", it.message())?;
            let advice = it.fix().into_iter().chain(it.stopgap());
            for line in it.evidence().iter().map(String::as_str).chain(advice) {
                writeln!(f, "      {line}")?;
            }
        }
        Ok(())
    }
}

/// No for an error, unknown for a warning, and otherwise yes.
pub(crate) fn grade<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Verdict {
    match findings.into_iter().map(Finding::severity).min() {
        Some(Severity::Error) => Verdict::No,
        Some(Severity::Warning) => Verdict::Unknown,
        _ => Verdict::Yes,
    }
}

/// Every known processor that is hardware.
pub(crate) fn gpus() -> impl Iterator<Item = Processor> + Clone {
    Processor::known().filter(|it| !it.is_generic() && !it.is_spirv())
}

/// Every known release line.
pub(crate) fn releases() -> impl Iterator<Item = RocmVersion> {
    ReleaseLine::all().map(ReleaseLine::version)
}

/// Each of these with each release line.
pub(crate) fn with_releases<T: Copy>(items: impl Iterator<Item = T>) -> Vec<(T, RocmVersion)> {
    Vec::from_iter(items.flat_map(|item| releases().map(move |rocm| (item, rocm))))
}

/// `--gpu` and `--rocm` alone.
pub(crate) fn named(gpu: impl Into<TargetId>, rocm: RocmVersion) -> MachineSpec {
    let spec = MachineSpec::default().with_gpus([gpu.into().into()]);
    spec.with_rocm(rocm)
}

pub(crate) fn check(path: &Path, machine: &MachineSpec) -> Said {
    let mut query = CheckQuery::default();
    query.paths.push(path.to_owned());
    Said::from(&rocmkit_api::check(&query, machine, &()).unwrap().report)
}

pub(crate) fn doctor(machine: &MachineSpec) -> Said {
    let answer = rocmkit_api::doctor(&DoctorQuery::default(), machine).unwrap();
    Said {
        sound: answer.sound.clone(),
        ..Said::new(answer.outcome(), &answer.findings)
    }
}

pub(crate) fn explain(log: &str, machine: Option<&MachineSpec>) -> Said {
    let answer = rocmkit_api::explain("log", log.as_bytes(), machine).unwrap();
    Said::new(answer.outcome(), &answer.findings)
}

/// What `explain` makes of rocBLAS's complaint about `gpu`.
pub(crate) fn explain_rocblas(gpu: Processor, machine: &MachineSpec) -> Said {
    let file = "/opt/rocm/lib/rocblas/library/TensileLibrary.dat";
    let log = format!("rocBLAS error: Cannot read {file}: Illegal seek for GPU arch : {gpu}\n");
    explain(&log, Some(machine))
}

/// What `lint` says of a build for `target` alone, which is written into `folder`.
pub(crate) fn lint(folder: &Path, target: TargetId, rocm: RocmVersion) -> Said {
    let text = format!("set(GPU_TARGETS \"{target}\")\n");
    let file = testkit::write(folder, "CMakeLists.txt", text);
    let answer = rocmkit_api::lint(&file, &Linter::new().with_rocm(rocm)).unwrap();
    assert_eq!(answer.lists, 1);
    Said::new(answer.outcome(), &answer.findings)
}

/// Whether `targets` keeps `target`, keeps it with a warning, or drops it. A target that it keeps for
/// the compiler's sake, with a warning that the runtime refuses it, is a no.
pub(crate) fn targets(target: TargetId, rocm: RocmVersion, needs: Option<&str>) -> Verdict {
    let mut query = TargetsQuery::default();
    query.list.text = Some(target.to_string());
    query.needs.extend(needs.map(str::to_owned));
    let answer = rocmkit_api::targets(&query, &MachineSpec::default().with_rocm(rocm)).unwrap();
    match answer.remarks().map(|it| it.0).min() {
        _ if answer.targets.is_empty() => Verdict::No,
        _ if answer.remarks().any(|it| it.1.contains("runtime")) => Verdict::No,
        Some(Severity::Warning) => Verdict::Unknown,
        _ => Verdict::Yes,
    }
}

/// The matrix of one cell.
pub(crate) fn matrix(target: TargetId, rocm: RocmVersion) -> rocmkit_api::Matrix {
    let mut query = MatrixQuery::default();
    query.gpus.push(target.into());
    query.releases.push(rocm);
    (*rocmkit_api::matrix(&query).unwrap()).clone()
}

/// The releases of a fix that says "use ROCm 5.7, 6.1 to 6.4" or "install ROCm 7.2".
pub(crate) fn advised_releases(fix: &str) -> Vec<RocmVersion> {
    let mut starts = ["use ROCm ", "install ROCm ", "install AMD's build of ROCm "].into_iter();
    let list = starts.find_map(|it| Some(fix.split_once(it)?.1));
    let (mut advised, mut is_range) = (Vec::<RocmVersion>::new(), false);
    for word in list.unwrap_or_default().split(' ') {
        match (word.trim_end_matches([',', ';']).parse(), advised.last()) {
            (Ok(last), Some(&first)) if is_range => {
                advised.extend(releases().filter(|&it| first < it && it <= last));
            }
            (Ok(release), _) => advised.push(release),
            _ if word == "to" => {}
            _ => break,
        }
        is_range = word == "to";
    }
    advised
}
