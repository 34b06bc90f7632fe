//! The flags that say which machine is meant.

use std::path::PathBuf;
use std::str::FromStr;

use gfx_arch::{Gpu, ParseError, TargetList};
use rocm_version::RocmVersion;
use rocmkit_compat::{Artifact, Machine};
use rocmkit_scan::machine::{Source, Survey};

const HEADING: &str = "Which machine (by default, this one)";
const ROOT: &str = "Read sys/, dev/, opt/, usr/ and the rest from this folder";
const SNAPSHOT: &str = "Read a file that `rocmkit snapshot` wrote";

/// One value of `--gpu`: a GPU, or a target list as a build writes it.
#[derive(Clone)]
pub(crate) struct Gpus(Vec<Gpu>);

impl Gpus {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Gpu> {
        self.0.iter().copied()
    }
}

impl FromStr for Gpus {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match (text.parse(), text.parse::<TargetList>()) {
            (Ok(gpu), _) => Ok(Self(vec![gpu])),
            (_, Ok(list)) if !list.is_empty() => Ok(Self(list.iter().map(Gpu::from).collect())),
            (_, Err(error)) if text.contains(';') => Err(error),
            (Err(error), _) => Err(error),
        }
    }
}

/// For commands that describe a real machine.
#[derive(clap::Args)]
#[command(next_help_heading = HEADING)]
pub(crate) struct SourceArgs {
    #[arg(long, value_name = "DIR", help = ROOT)]
    root: Option<PathBuf>,
    #[arg(long, value_name = "FILE", help = SNAPSHOT, conflicts_with = "root")]
    machine: Option<PathBuf>,
}

/// For commands that also take a machine with parts replaced. The flags of [`SourceArgs`] are
/// repeated, because clap cannot tell whether a nested group was given.
#[derive(clap::Args, Default)]
#[command(next_help_heading = HEADING)]
pub(crate) struct MachineArgs {
    /// Targets, product names or PCI ids, such as gfx90a:xnack-, "RX 9070 XT" or MI300X
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    gpu: Vec<Gpus>,
    /// A ROCm release, such as 7.2
    #[arg(long, value_name = "VERSION")]
    rocm: Option<RocmVersion>,
    #[arg(long, value_name = "DIR", help = ROOT)]
    root: Option<PathBuf>,
    #[arg(long, value_name = "FILE", help = SNAPSHOT, conflicts_with = "root")]
    machine: Option<PathBuf>,
}

fn named(root: &Option<PathBuf>, snapshot: &Option<PathBuf>) -> Option<Source> {
    root.clone()
        .map(Source::Root)
        .or_else(|| snapshot.clone().map(Source::Snapshot))
}

impl SourceArgs {
    pub(crate) fn source(&self) -> Source {
        named(&self.root, &self.machine).unwrap_or_default()
    }
}

impl MachineArgs {
    /// `None` when `--gpu` stands alone: then nothing of this host is used.
    fn source(&self) -> Option<Source> {
        named(&self.root, &self.machine).or(self.gpu.is_empty().then_some(Source::ThisMachine))
    }

    /// The machine that the flags describe.
    pub(crate) fn read(&self) -> anyhow::Result<Machine> {
        Ok(self.machine_for(self.survey()?.as_ref(), &[]))
    }

    /// The same, without the names of people and hosts, or serial numbers.
    pub(crate) fn read_anonymous(&self) -> anyhow::Result<Machine> {
        let survey = self.survey()?.map(|it| it.snapshot().survey());
        Ok(self.machine_for(survey.as_ref(), &[]))
    }

    /// The facts of the real machine, if one is meant.
    pub(crate) fn survey(&self) -> anyhow::Result<Option<Survey>> {
        Ok(self.source().map(|it| it.survey()).transpose()?)
    }

    /// That machine with the parts that the flags replace, read as far as `artifacts` need.
    pub(crate) fn machine_for(&self, survey: Option<&Survey>, artifacts: &[Artifact]) -> Machine {
        let artifacts = if self.rocm.is_some() { &[] } else { artifacts };
        let mut machine = survey
            .map(|it| it.machine_for(artifacts))
            .unwrap_or_default();
        if !self.gpu.is_empty() {
            machine = machine.with_devices(self.gpu.iter().flat_map(Gpus::iter));
        }
        match self.rocm {
            Some(version) => machine.with_rocm(version),
            None => machine,
        }
    }

    /// The release given with `--rocm`.
    pub(crate) fn named_rocm(&self) -> Option<RocmVersion> {
        self.rocm
    }

    /// The files of that machine, in which libraries are looked up as its loader would.
    /// `None` for a snapshot, and when `--rocm` or `--gpu` alone replace them.
    pub(crate) fn files(&self) -> Option<rocm_version::Folder> {
        self.source().filter(|_| self.rocm.is_none())?.files()
    }
}
