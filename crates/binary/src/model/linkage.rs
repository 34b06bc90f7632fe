/// What a file asks of the dynamic loader, and what it offers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
pub struct Linkage {
    pub(crate) soname: Option<String>,
    pub(crate) needed: Vec<String>,
    pub(crate) rpath: Vec<String>,
    pub(crate) runpath: Vec<String>,
    pub(crate) needed_versions: Vec<VersionNeed>,
    pub(crate) defined_versions: Vec<String>,
}

impl Linkage {
    /// The name that other files link to it by.
    pub fn soname(&self) -> Option<&str> {
        self.soname.as_deref()
    }

    /// The libraries that it needs: `DT_NEEDED`, or a PE file's imports, delayed ones included.
    pub fn needed(&self) -> &[String] {
        &self.needed
    }

    /// The folders of `DT_RPATH`, as written.
    pub fn rpath(&self) -> &[String] {
        &self.rpath
    }

    /// The folders of `DT_RUNPATH`, as written.
    pub fn runpath(&self) -> &[String] {
        &self.runpath
    }

    /// The symbol versions that it cannot load without, such as `hip_6.0` and `GLIBC_2.28`.
    pub fn needed_versions(&self) -> &[VersionNeed] {
        &self.needed_versions
    }

    /// The symbol versions that it defines.
    pub fn defined_versions(&self) -> &[String] {
        &self.defined_versions
    }
}

/// A symbol version that a file needs of a library.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
pub struct VersionNeed {
    pub(crate) library: String,
    pub(crate) version: String,
}

impl VersionNeed {
    /// The library, such as `libamdhip64.so.7`.
    pub fn library(&self) -> &str {
        &self.library
    }

    /// The version, such as `hip_6.0`.
    pub fn version(&self) -> &str {
        &self.version
    }
}

/// A host file's pointer to the kpack archives that hold its GPU code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "stored", derive(serde::Serialize, serde::Deserialize))]
pub struct KpackRef {
    pub(crate) kernel_name: String,
    pub(crate) search_paths: Vec<String>,
    pub(crate) bundles: Vec<u32>,
}

impl KpackRef {
    /// The key of each of its bundles in an archive, such as `lib/x.so#0`.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        self.bundles
            .iter()
            .map(|index| format!("{}#{index}", self.kernel_name))
    }

    /// Where the archives are looked for, relative to the host file's folder.
    /// `@GFXARCH@` stands for a target id.
    pub fn search_paths(&self) -> &[String] {
        &self.search_paths
    }
}
