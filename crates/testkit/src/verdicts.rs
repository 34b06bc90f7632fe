//! Cases that are put to a real HIP runtime and to `check`, and how the two answers compare.
//!
//! `fixtures/runtime-verdicts.tsv` has one a row. `docs/oracle.md` describes the columns.

use std::fmt;
use std::fs;
use std::path::Path;

use crate::sysfs::{self, Gpu, NODES};

/// The first line of the table.
pub const HEADER: &str = "kind\truntime\tgpus\tvariables\tbundles\tversion\tcontainer\tpackage\tmember\tseen\tverdict\tnote";

/// One library on one machine with one runtime. An empty text is `-` in the table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Case {
    /// What it is about.
    pub kind: String,
    /// Such as `conda-6.3.3`.
    pub runtime: String,
    /// Target ids, in the kernel's order.
    pub gpus: Vec<String>,
    /// The environment.
    pub variables: Vec<(String, String)>,
    /// The targets of each bundle.
    pub bundles: Vec<Vec<String>>,
    /// The code object version.
    pub version: String,
    /// `plain`, `ccob2`, `ccob3` or `new-driver`.
    pub container: String,
    /// The file name of a real package, in place of bundles.
    pub package: String,
    /// The library of that package.
    pub member: String,
    /// What the runtime answered.
    pub seen: String,
    /// `yes`, `no` or `partly`; empty if it is not judged.
    pub verdict: String,
    /// Why it is not judged.
    pub note: String,
}

fn split(text: &str, separator: &str) -> Vec<String> {
    text.split_terminator(separator)
        .map(str::to_owned)
        .collect()
}

impl Case {
    /// The rows of a table that starts with [`HEADER`].
    pub fn parse_all(table: &str) -> Result<Vec<Self>, String> {
        let rows = table.lines().enumerate();
        let rows = rows.filter(|(_, row)| *row != HEADER && !row.is_empty());
        rows.map(|(at, row)| Self::parse(row).ok_or(format!("line {} is not a case", at + 1)))
            .collect()
    }

    fn parse(row: &str) -> Option<Self> {
        let fields = row.split('\t').map(|it| if it == "-" { "" } else { it });
        let fields = Vec::from_iter(fields.map(str::to_owned));
        let [
            kind,
            runtime,
            gpus,
            variables,
            bundles,
            version,
            container,
            package,
            member,
            seen,
            verdict,
            note,
        ] = fields.try_into().ok()?;
        let variable = |it: &str| {
            it.split_once('=')
                .map(|(a, b)| (a.to_owned(), b.to_owned()))
        };
        Some(Self {
            kind,
            runtime,
            gpus: split(&gpus, ","),
            variables: variables
                .split_terminator(';')
                .map(variable)
                .collect::<Option<_>>()?,
            bundles: Vec::from_iter(bundles.split_terminator(" | ").map(|it| split(it, ","))),
            version,
            container,
            package,
            member,
            seen,
            verdict,
            note,
        })
    }

    /// The runtime's release, such as `6.3.3`.
    pub fn release(&self) -> &str {
        self.runtime.rsplit('-').next().unwrap_or_default()
    }

    /// The SONAME of its HIP.
    pub fn hip_soname(&self) -> String {
        let major = self.release().split('.').next().unwrap_or_default();
        format!("libamdhip64.so.{major}")
    }

    /// Writes a machine with its GPUs. SRAM ECC is on unless a target id says otherwise.
    pub fn write_machine(&self, root: &Path) {
        let gpu = |(id, bus): (&String, u8)| {
            let name = id.split(':').next().unwrap_or_default();
            let digits = name.strip_prefix("gfx").expect("a target id");
            let (major, rest) = digits.split_at(digits.len() - 2);
            let rest = u32::from_str_radix(rest, 16).expect("a target id");
            let major: u32 = major.parse().expect("a target id");
            Gpu {
                bus,
                device_id: 0xffff,
                target_version: major * 10_000 + (rest >> 4) * 100 + (rest & 15),
                lanes: if is_integrated(id) { 0 } else { 16 },
                ..sysfs::RX_7900_XTX
            }
        };
        sysfs::write_machine(root, &Vec::from_iter(self.gpus.iter().zip(1..).map(gpu)));
        for (id, node) in self.gpus.iter().zip(1..) {
            if id.contains(":sramecc-") {
                let path = root.join(format!("{NODES}/{node}/properties"));
                let text = fs::read_to_string(&path).expect("a node's properties");
                let [on, off] = [0x2c77_a280, 0x2877_a280].map(|it| format!("capability {it}"));
                fs::write(path, text.replace(&on, &off)).expect("write the properties");
            }
        }
    }
}

/// Whether this target is an APU's, by llvm-project `llvm/docs/AMDGPUUsage.rst`.
pub fn is_integrated(target: &str) -> bool {
    const APUS: &str = "gfx700 gfx801 gfx810 gfx902 gfx909 gfx90c gfx1013 gfx1033 gfx1035 gfx1036 \
        gfx1103 gfx1150 gfx1151 gfx1152 gfx1153";
    APUS.split(' ')
        .any(|it| target.split(':').next() == Some(it))
}

impl fmt::Display for Case {
    /// Its row of the table.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variables = self.variables.iter().map(|(a, b)| format!("{a}={b}"));
        let fields = [
            &self.kind,
            &self.runtime,
            &self.gpus.join(","),
            &Vec::from_iter(variables).join(";"),
            &Vec::from_iter(self.bundles.iter().map(|it| it.join(","))).join(" | "),
            &self.version,
            &self.container,
            &self.package,
            &self.member,
            &self.seen,
            &self.verdict,
            &self.note,
        ];
        let fields = fields.map(|it| if it.is_empty() { "-" } else { it });
        f.write_str(&fields.join("\t"))
    }
}

/// How `check` did on some cases.
#[derive(Debug, Default)]
pub struct Score {
    /// The same answer as the runtime's.
    pub agreed: usize,
    /// Unknown where only some bundles load, which is the answer that the rules mean.
    pub partly: usize,
    /// Cases of which the runtime's answer says nothing.
    pub unjudged: usize,
    /// Yes where not everything loads.
    pub wrong_yes: Vec<Case>,
    /// No where some or all of it loads.
    pub wrong_no: Vec<Case>,
    /// Unknown where all or nothing loads.
    pub unknown: Vec<Case>,
}

impl Score {
    /// Adds a case, to which `check` said `yes`, `no` or `unknown`.
    pub fn add(&mut self, case: Case, said: &str) {
        match (case.verdict.as_str(), said) {
            ("", _) => self.unjudged += 1,
            ("partly", "unknown") => self.partly += 1,
            (right, said) if right == said => self.agreed += 1,
            (_, "yes") => self.wrong_yes.push(case),
            (_, "no") => self.wrong_no.push(case),
            _ => self.unknown.push(case),
        }
    }

    /// How many cases were judged.
    pub fn judged(&self) -> usize {
        self.agreed + self.partly + self.wrong_yes.len() + self.wrong_no.len() + self.unknown.len()
    }

    /// No wrong yes, no wrong no, and under 5% unknown.
    pub fn is_good(&self) -> bool {
        self.wrong_yes.is_empty()
            && self.wrong_no.is_empty()
            && self.unknown.len() * 20 < self.judged()
    }
}

impl fmt::Display for Score {
    /// Each case that disagrees, then the counts.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            ("wrong yes", &self.wrong_yes),
            ("wrong no", &self.wrong_no),
            ("unknown", &self.unknown),
        ];
        for (name, cases) in kinds.iter().filter(|it| !it.1.is_empty()) {
            writeln!(f, "{name}:")?;
            cases.iter().try_for_each(|it| writeln!(f, "{it}"))?;
        }
        let counts = kinds.map(|(name, cases)| format!("{} {name}", cases.len()));
        write!(
            f,
            "{} judged: {}, {} agree, {} unknown because only some bundles load; {} not judged",
            self.judged(),
            counts.join(", "),
            self.agreed,
            self.partly,
            self.unjudged
        )
    }
}
