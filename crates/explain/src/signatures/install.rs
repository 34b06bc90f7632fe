//! Errors of installing ROCm and what is built on it.

use super::fixes::VISUAL_CPP;
use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{cause, setup};

const ROCM_PACKAGES: &[&str] = &[
    "rocm",
    "hip-",
    "hipcc",
    "amdgpu",
    "hsa-",
    "comgr",
    "miopen",
    "rocblas",
    "rocprof",
    "mivisionx",
    "openmp-extras",
];
const AMD_REPOSITORY: &[&str] = &["radeon.com", "repo.amd.com"];
#[rustfmt::skip]
const DEPENDENCIES: &[&str] = &[
    "requirement filelock", "requirement sympy", "requirement typing", "requirement setuptools", "requirement numpy", "requirement networkx", "requirement jinja2", "requirement fsspec",
    "was not found in the package registry and torch",
];
#[rustfmt::skip]
pub(super) const TOOLS: &[&str] = &["rocminfo", "hipcc", "hipconfig", "hipinfo", "hipInfo", "hipify", "rocm-smi", "amd-smi", "rocm_agent_enumerator", "rocprof", "rocgdb", "offload-arch", "amdgpu-arch"];
const FIND: &str = "`rocmkit find torch` names an index and a version that fit this machine";

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[
        cause(PACKAGE_CONFLICT, Linux, "the distribution has its own ROCm packages with higher version numbers, so apt prefers them to AMD's",
            "remove the distribution's packages, and prefer AMD's: printf 'Package: *\\nPin: release o=repo.radeon.com\\nPin-Priority: 600\\n' | {sudo}tee /etc/apt/preferences.d/rocm-pin-600")
            .when(&[Says(&["Depends on rocminfo:", "Depends: rocminfo (=", "Depends: rocm-cmake (=", "Depends: hipcc (=", "Depends: rocm-device-libs (="])]),
        cause(PACKAGE_CONFLICT, Linux, "the distribution's updates are installed, but their repository is off, so apt sees only older development packages",
            "add the -updates suite to apt's sources, then: {sudo}apt update").when(&[Says(&["-dev : Depends: libzstd1 (=", "-dev : Depends: zlib1g (=", "-dev : Depends: python3 (=", "-dev : Depends: libc6 (="])]),
        cause(DISTRO_MISMATCH, Linux, "these ROCm packages were built for another release of the distribution, whose libraries this one lacks",
            "use AMD's repository for this release of the distribution, the distribution's own ROCm, or a container")
            .when(&[Says(&["Depends on: lib", "Depends: libcholmod", "Depends: libstdc++-", "Depends: libgcc-", "Depends: libpython", "Depends: python", "Depends: libc6", "Depends: libstdc++6", "Depends: libtinfo", "Depends: libncurses", "Depends: libva", "Depends: libelf", "Depends: libxml2"])]),
        cause(PACKAGE_CONFLICT, Linux, "ROCm needs a package of AMD's driver repository, which is not set up or has renamed it", "add AMD's amdgpu repository of the same release; from ROCm 4.5, amdgpu-dkms replaces rock-dkms and rocm-dkms")
            .when(&[Says(&["Depends: rock-dkms but it is not installable", "-amdgpu1 but it is not installable", "amdgpu-dev but it is not installable", "amdgpu-core but it is not installable"])]),
        cause(DISTRO_MISMATCH, Linux, "AMD's repository is set up for another release of the distribution", "name this release in /etc/apt/sources.list.d/rocm.list and amdgpu.list"),
        cause(PACKAGE_CONFLICT, Linux, "packages of two ROCm releases, or AMD's and the distribution's, are mixed", "remove the installed ROCm and its repositories, then install one release"),
    ], &[
        line("ROCm/legacy-rocm-build#3656", "The following packages «have unmet dependencies»:\n rocm-hip-runtime : Depends: rocminfo (= 1.0.0.60200-66~24.04)").near(ROCM_PACKAGES).unless(&["+rocm"]),
        line(APT, "dpkg: «dependency problems prevent configuration» of rocm-gdb:").with(&[ROCM_PACKAGES]).unless(&["-dkms is not configured"]),
        line(APT, " rocm-gdb : «Depends:» libpython3.8 but it is not installable").with(&[ROCM_PACKAGES, &["but it is not", "is to be installed", "is installed"]]),
        line("apt 3.0.4", "«Unsatisfied dependencies:»\n rocm-gdb : Depends: libpython3.10 but it is not installable").near(ROCM_PACKAGES),
        line("ROCm/rocm-install-on-linux#583", "«Broken rocm»:amd64 Depends on rocminfo:amd64 < 5.7.1-3build1 @ii mK > (= 1.0.0.70001-42~24.04)").with(&[&["Depends on"]]),
        line("nktice/AMD-AI#3", " rocm-gdb : Depends on: libtinfo5 but is «not installable»").with(&[ROCM_PACKAGES, &["Depends"]]),
    ]).test("apt policy PACKAGE, for the package that is named"),
    symptom(&[
        cause(PACKAGE_CONFLICT, Linux, "ROCm needs a package from a repository that is not enabled",
            "enable EPEL and CRB (on SUSE, the Perl repository), as AMD's prerequisites say").when(&[Near(&["provides perl", "Requires: perl", "Requires: dkms", "provides suitesparse", "provides dkms"])]),
        cause(PACKAGE_CONFLICT, Linux, "EPEL has ROCm packages of its own, which dnf mixes with AMD's", "give AMD's repositories priority=50 in /etc/yum.repos.d, or exclude rocm* and hip* from EPEL").when(&[Near(&["from epel"])]),
        cause(PACKAGE_CONFLICT, Linux, "a ROCm package needs another that no enabled repository has in that version", "enable AMD's rocm and amdgpu repositories of one release, and remove packages of others")
            .when(&[Near(&["provides roc", "provides hip", "provides hsa", "provides amdgpu", "provides libdrm-amdgpu", "provides comgr", "provides mesa-amdgpu"])]),
        cause(DISTRO_MISMATCH, Linux, "these ROCm packages need something that this distribution's repositories lack",
            "use AMD's repository for this release of the distribution, or the distribution's own ROCm"),
    ], &[
        line("rpm-software-management/yum@4ed25525", "«Error: Package:» hip-base-4.2.el7.x86_64 (ROCm)\n Requires: perl-File-Which").with(&[ROCM_PACKAGES]),
        line(FAQ, "Problem: «nothing provides» perl-URI-Encode needed by hip-devel").near(ROCM_PACKAGES),
    ]),
    symptom(&[cause(PACKAGE_CONFLICT, Linux, "a package of another ROCm release, or of the distribution, owns the same file",
        "remove the older package that the message names, then install again; AMD's packages do not upgrade across releases")], &[
        line("ROCm/MIOpen#2706", " «trying to overwrite» '/opt/rocm/bin/hipcc', which is also in package hip-dev").near(ROCM_PACKAGES),
        line(DNF, "file /opt/rocm/bin/hipcc from install of hipcc «conflicts with file from package» hip-devel").near(ROCM_PACKAGES),
        line(PACMAN, "rocm-core: /opt/rocm/.info/version «exists in filesystem»").near(ROCM_PACKAGES),
    ]),
    symptom(&[
        cause(DISTRO_MISMATCH, Linux, "the key of AMD's repository is signed with SHA-1, which this distribution no longer accepts", "fetch rocm.gpg.key again, in case AMD has signed it anew || use the distribution's own ROCm")
            .when(&[Says(&["SHA1 is not considered", "is not bound", "weak algorithm"])]),
        cause(PACKAGE_CONFLICT, Linux, "the key of AMD's repository is missing or has expired", "fetch rocm.gpg.key again, as AMD's install guide says, into the keyring that the source's signed-by names"),
    ], &[
        line(APT, "GPG error: repo.radeon.com jammy InRelease: «NO_PUBKEY» 9386B48A1A693C5C").near(AMD_REPOSITORY),
        line(APT, "GPG error: repo.radeon.com jammy InRelease: «EXPKEYSIG» 9386B48A1A693C5C").near(AMD_REPOSITORY),
        line(DNF, "Public key for rocm-core.rpm is not installed\nError: «GPG check FAILED»").near(ROCM_PACKAGES),
        line(APT, "repo.radeon.com jammy InRelease: «The following signatures» were invalid").near(AMD_REPOSITORY),
        line("ROCm/legacy-rocm-build#5619", "repo.radeon.com/a/InRelease: Sub-process /usr/bin/«sqv returned an error» code (1)").near(AMD_REPOSITORY),
        line(APT, "The repository 'repo.radeon.com/rocm/apt/6.4 noble InRelease' «is not signed»").near(AMD_REPOSITORY),
    ]),
    symptom(&[cause(PACKAGE_CONFLICT, Linux, "the repository's index names files that are not there: the cached index is stale, or the repository is being replaced",
        "clear the package manager's cache and try again || name a release in the repository's file, in place of `latest`").when(&[Says(&["-primary.xml", "-filelists.xml"])]),
    cause(PACKAGE_CONFLICT, Linux, "AMD's repository has no such path: that ROCm or driver release was not published for this distribution's release",
        "correct the version and the distribution's name in the repository's file, after AMD's install guide for that release")], &[
        line(APT, "E: The repository 'repo.radeon.com/amdgpu/6.0/ubuntu noble Release' «does not have a Release file».").near(AMD_REPOSITORY),
        line(DNF, "Error: «Failed to download metadata for repo» 'amdgpu'").with(&[&["amdgpu", "rocm", "ROCm"]]),
        line("ROCm/legacy-rocm-build#4691", "Err:5 repo.radeon.com/amdgpu/6.0/ubuntu noble Release\n  «404 Not Found»").near(AMD_REPOSITORY).unless(&[".whl"]),
        line("ROCm/legacy-rocm-build#3191", "[amdgpu|repo.radeon.com/amdgpu/6.1.1/sle/20240524/main/x86_64] «Valid metadata not found» at specified URL").near(AMD_REPOSITORY),
        line("BLAST-WarpX/warpx#4927", "W: «Conflicting distribution»: repo.radeon.com/rocm/apt/debian ubuntu InRelease (expected ubuntu but got focal)").with(&[AMD_REPOSITORY]),
        line("ROCm/rocm-install-on-linux#678", "«Status code: 404 for» repo.radeon.com/amdgpu/6.0/rhel/9.5/main/x86_64/repodata/repomd.xml").near(AMD_REPOSITORY),
    ]),
    symptom(&[
        cause(WSL, Linux, "this ROCm release has no runtime package for WSL", "install a release that AMD lists for WSL || from ROCm 7.1, install ROCm without that use case, and add librocdxg").when(&[InLine(&["rocr4wsl"])]),
        cause(PACKAGE_CONFLICT, Linux, "no enabled repository has this package: AMD's is not set up for this system, or this release has another name for it",
            "add AMD's repository for this distribution's release and refresh the lists, then search them for the name"),
    ], &[
        line("ROCm/legacy-rocm-build#836", "E: «Unable to locate package» rocm-dkms").near(&["package rocm", "package amdgpu", "package hip", "package miopen", "package hsa", "package amdrocm"]),
        line(APT, "E: Package 'rocm-dkms' «has no installation candidate»").with(&[ROCM_PACKAGES]),
        line(DNF, "Error: «Unable to find a match»: rocm-hip-sdk").with(&[ROCM_PACKAGES]), line(PACMAN, "error: «target not found»: rocm-dkms").with(&[ROCM_PACKAGES]),
        line(ZYPPER, "«No provider of» 'rocm' found.").with(&[ROCM_PACKAGES]),
        line(DNF, "«No match for argument»: rocm-hip-sdk").near(&["argument: rocm", "argument: amdgpu", "argument: hip"]),
    ]),
    symptom(&[cause(DISTRO_MISMATCH, Linux, "amdgpu-install runs only on the distributions that AMD lists", "use the distribution's own ROCm packages, AMD's wheels, or a container")], &[
        line(USUAL, "«Unsupported OS: /etc/os-release» ID 'zorin'"),
    ]),
    symptom(&[
        cause(NO_WHEEL, Windows, "PyTorch's own ROCm indexes have wheels for Linux only", FIND).when(&[Says(&["pytorch.org/whl/rocm", "pytorch.org/whl/nightly/rocm"])]),
        cause(NO_WHEEL, Any, "AMD's folder of wheels is a plain listing, and no package index", "give it to pip with -f, not --index-url")
            .when(&[Says(&["index-url https://repo.radeon.com/rocm/manylinux"])]),
        cause(NO_WHEEL, Any, "that version has wheels only for another system; PyTorch's own ROCm indexes serve Linux alone", FIND).when(&[Says(&["matching platform", "for the current platform"])]),
        cause(NO_WHEEL, Any, "the ROCm index that was asked lacks one of torch's ordinary dependencies", "install that package from PyPI first, then repeat the command")
            .when(&[Near(DEPENDENCIES)]),
        cause(NO_WHEEL, Any, "ROCm's Triton is only on torch's own index, and the resolver did not look there", "name that package as a dependency, with torch's index as its source")
            .when(&[Near(&["no version of pytorch-triton-rocm", "no version of triton-rocm"])]),
        cause(NO_WHEEL, Any, "the index has no wheel for this version of Python", "make the environment with Python 3.12, which every ROCm index serves")
            .when(&[Says(&["py -3.14", "python3.14", "Python 3.14", "python3.13", "Python 3.13", "python3.8", "cp38", "Python313", "Python314", "cp313", "cp314"]), Not(&Near(&["+rocm"]))]),
        cause(NO_WHEEL, Any, "the index has no wheel for this Python or system", "make the environment with Python 3.12").only(&[Not(&InLine(&["rocm-sdk", "rocm_sdk"])), Not(&Near(&["from versions: 1", "from versions: 2", "from versions: 3", "from versions: 0", "from versions: 7"]))]),
        cause(NO_WHEEL, Any, "the package or that version of it is not on the index that was asked; ROCm's builds are not on PyPI", FIND),
    ], &[
        line("amd/playbooks#315", "ERROR: «Could not find a version that satisfies the requirement» torch (from versions: none)")
            .with(&[&["requirement torch", "(from torch", "requirement tensorflow", "requirement vllm", "rocm", "requirement triton", "requirement jax", "requirement amd", "(from amd-", "requirement flydsl", "migraphx",
                "requirement setuptools", "requirement filelock", "requirement sympy", "requirement typing", "requirement networkx", "requirement fsspec"]]).if_amd(),
        line("ROCm/TheRock#2344", "«No solution found when resolving» dependencies: there is no version of pytorch-triton-rocm==3.4.0").near(&["rocm"]),
        line("ROCm/TheRock#5358", "torch>=2.13.0+rocm7.13.0 «has no wheels with a matching» platform tag").near(&["rocm"]),
        line("ROCm/tensorflow-upstream#2940", "Because «there is no version of» tensorflow-cpu-aws==2.14.0.600 and tensorflow-rocm==2.14.0.600 depends on it").near(&["rocm"]),
        line(REPORTS, "Distribution `torch==2.9.1+rocm6.4` can't be installed because it «doesn't have a source distribution or wheel» for the current platform").near(&["rocm"]),
        line(PIP, "ERROR: «No matching distribution found for» torch==2.9.1+rocm6.4").with(&[&["rocm", "amd-", "amd_"]]),
    ]).test("rocmkit find torch"),
    symptom(&[
        cause(NO_WHEEL, Any, "the wheel is for another version of Python or another system than this environment's", "make the environment with the Python that the wheel's name gives: cp312 means 3.12"),
        cause(DISTRO_MISMATCH, Linux, "the wheel needs a newer glibc than the system has", "use a newer distribution, or a container").only(&[InLine(&["manylinux_2_3"])]),
    ], &[
        line(PIP, "ERROR: torch-2.8.0+rocm7.0-cp312-cp312-linux_x86_64.whl «is not a supported wheel on this platform».").near(&["rocm", "migraphx"]),
    ]).test("python --version; ldd --version"),
    symptom(&[cause(ROCM_NOT_FOUND, Any, "a part of ROCm's wheels is not installed in this environment, or that build of them lacks it",
        "pip install \"rocm[libraries,devel]\" from the index that torch came from, then: rocm-sdk init")], &[
        line(THEROCK, "ERROR: «Could not load the `rocm[devel]` package», which is required"),
        line(THEROCK, "rocm_sdk_devel module for the «ROCm SDK development package is not» installed."),
        line(THEROCK, "«Missing required rocm libraries». Please refer to Python"),
        line(THEROCK, "«Could not find rocm library» 'hipblas' at path 'bin'"),
        line(THEROCK, "ImportError: «Cannot expand the `rocm[devel]` package»"), line(THEROCK, "AssertionError: «No distribution candidates found for 'rocm»_sdk_devel'."),
        line("vladmandic/sdnext@058a7f0cf", "FileNotFoundError: «Could not find amdhip64 in rocm-sdk» package"),
        line(PYTHON, "ModuleNotFoundError: «No module named 'rocm_sdk»'"),
        line(PYTHON, "ModuleNotFoundError: «No module named '_rocm_sdk»_libraries_gfx1151'"),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Any, "torch was built for another version of ROCm's wheels than the one installed", "reinstall both in one command, which `rocmkit find torch` prints")], &[
        line(THEROCK, "was compiled against a ROCm version matching '7.10.0' «but the installed ROCm version in this Python» environment is 7.11.0."),
        line(THEROCK, "ModuleNotFoundError: «Unknown rocm library» 'hipsparselt'"),
    ]),
    symptom(&[cause(EXECUTABLE_STACK, Linux, "a library of this older ROCm build asks for an executable stack, which glibc 2.41 and SELinux refuse",
        "run `patchelf --clear-execstack` on the library that the message names, and on libhiprtc.so beside it || install a newer build")], &[
        line("easydiffusion/easydiffusion#1921", "ImportError: libamdhip64.so: «cannot enable executable stack» as shared object requires: Invalid argument").if_amd(),
    ]),
    symptom(&[
        cause(TOOL_NOT_FOUND, Windows, "the software runs rocminfo or hipinfo to learn the GPU, and it is not on PATH; Windows has only hipInfo.exe",
            "upgrade the package, and {prepend PATH={rocm}\\bin}"),
        cause(TOOL_NOT_FOUND, Linux, "one of ROCm's programs is not on PATH, or not installed", "{prepend PATH={rocm}/bin}; if it is not there, install ROCm's tools"),
    ], &[
        line(BNB, "«Could not detect ROCm GPU architecture»: [WinError 2] The system cannot find the file specified"),
        line(AITER, "«Get GPU arch from rocminfo failed» No such file").unless(&["Unknown GPU architecture"]),
        line(SHELL, "bash: rocminfo«: command not found»").with(&[TOOLS]), line(SHELL, "sh: 1: rocminfo«: not found»").with(&[TOOLS, &["sh: "]]),
        line("zsh", "zsh: «command not found:» rocminfo").with(&[TOOLS]), line("Ubuntu's command-not-found", "Command 'rocminfo' «not found, but can be installed» with:").with(&[TOOLS]),
        line(SHELL, "make: «hipcc: No such file» or directory"),
        line("Comfy-Org/desktop#1630", "«Could not detect ROCm warp size»: [WinError 2] The system cannot find the file specified."),
        line("mozilla-ai/llamafile#384", "warning: «can't find hipInfo/rocminfo» commands for AMD GPU detection"), line(FLASH, "UserWarning: flash_attn was requested, «but hipcc was not found»."),
        line(PYTHON, "FileNotFoundError: [Errno 2] «No such file or directory: 'rocm»info'"),
        line(PYTHON, "FileNotFoundError: [Errno 2] «No such file or directory: 'hip»config'"),
        line(PYTHON, "FileNotFoundError: [Errno 2] «No such file or directory: 'amd-smi»'"),
        line(PYTHON, "FileNotFoundError: [Errno 2] «No such file or directory: '/opt/rocm/bin/»rocminfo'"),
    ]).vague(),
    symptom(&[
        cause(MISSING_LIBRARY, Windows, "ZLUDA's libraries cannot find the HIP SDK: it is not on PATH, or is another version than this ZLUDA was built for",
            "{prepend PATH={rocm}\\bin} || install the HIP SDK version that this ZLUDA names").when(&[Has(Mark::Zluda)]),
        cause(MISSING_LIBRARY, Windows, "a DLL that torch needs is missing: Visual C++'s runtime, or its OpenMP", VISUAL_CPP),
        cause(MISSING_LIBRARY, Windows, "torch and ROCm's wheels are of different builds", "reinstall both in one command, which `rocmkit find torch` prints"),
    ], &[
        line("patientx/ComfyUI-Zluda#5", "OSError: «[WinError 126]» The specified module could not be found.").if_amd(),
        line("patientx/ComfyUI-Zluda#385", "«[WinError 1114]» A dynamic link library (DLL) initialization routine failed").if_amd(),
        line("python 3.13.5", "C:\\a\nImportError: «DLL load failed» while importing _C").unless(&["importing cv2", "importing _multiarray", "importing Qt"]).if_amd(),
        line("python 3.13.5", "«Could not find module 'C:»\\zluda\\cublas.dll' (or one of its dependencies).").if_amd(),
    ]).vague(),
    symptom(&[cause(VERSION_MISMATCH, Windows, "a DLL of another ROCm or torch was loaded, which lacks a function",
        "reinstall torch, its add-ons and ROCm's wheels from one index, and take other HIP SDKs off PATH")], &[
        line("python 3.13.5", "OSError: «[WinError 127]» The specified procedure could not be found.").if_amd(),
    ]).vague(),
    symptom(&[cause(PACKAGE_CONFLICT, Linux, "a file of AMD's repository cannot be fetched: its index is out of step, or the path is wrong", "{sudo}apt clean && {sudo}apt update || try again later")], &[
        line("ROCm/legacy-rocm-build#4022", "E: «Failed to fetch» repo.radeon.com/rocm/apt/6.2.4/Packages.gz  File has unexpected size").with(&[AMD_REPOSITORY]),
    ]).vague(),
    symptom(&[cause(VERSION_NOT_LISTED, Any, "this uv's own list of ROCm releases predates that one", "upgrade uv || name the index, which `rocmkit find torch` prints")], &[
        line("invoke-ai/InvokeAI#8655", "error: «invalid value 'rocm»6.4' for '--torch-backend <TORCH_BACKEND>'"),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Any, "the packages that were asked for pin different builds of torch, Triton or ROCm, so the resolver finds no set or loses itself",
        "pin versions that belong together, as in the line that `rocmkit find torch torchvision torchaudio` prints")], &[
        line("pytorch/pytorch#193979", "Downloading torch-2.15.0%2Brocm7.14-cp312.whl.metadata\nRecursionError: «maximum recursion depth» exceeded").near(&[".whl", "resolvelib"]).if_amd(),
        line(PIP, "«The conflict is caused by»:\n torchvision 0.24.0+rocm6.4 depends on torch==2.9.0").near(&["rocm"]),
        line(PIP, "torch 2.9.0+rocm7.10.0 requires rocm[libraries]==7.10.0, but you have rocm 7.11.0 «which is incompatible».").with(&[&["+rocm"], &["requires torch==", "requires rocm", "requires triton", "requires pytorch-triton"]]),
    ]).vague(),
    symptom(&[cause(NO_WHEEL, Any, "the index lists a file that it does not serve, or serves another: the build was withdrawn or is being replaced", FIND)], &[
        line(PIP, "ERROR: «HTTP error 40»3 while getting download.pytorch.org/whl/rocm6.2/torch.whl").with(&[&["rocm"]]),
        line(PIP, "ERROR: THESE PACKAGES «DO NOT MATCH THE HASHES» FROM THE REQUIREMENTS FILE. torch from whl/rocm6.2").near(&["rocm"]),
        line("ROCm/rocm-cli#194", "repo.amd.com/rocm/whl/gfx103X-dgpu: «HTTP 403 while fetching» a").with(&[&["rocm"]]),
        line("pytorch/pytorch#169920", "CMake Error at aotriton_external-stamp/download-aotriton_external.cmake:162 (message):\n «Each download failed»!").near(&["aotriton"]),
    ]).vague(),
    symptom(&[cause(PACKAGE_CONFLICT, Linux, "packages of two ROCm releases, or AMD's and the distribution's, are mixed", "remove the installed ROCm and its repositories, then install one release")], &[
        line("ROCm/ROCm-docker#138", "package rocm-opencl requires comgr, «but none of the providers» can be installed").with(&[ROCM_PACKAGES]),
        line(DNF, "«cannot install both» rocm-core-6.1 and rocm-core-6.2").with(&[ROCM_PACKAGES]),
        line(PACMAN, ":: installing rocm-core (6.2) «breaks dependency» 'rocm-core=6.1'").with(&[ROCM_PACKAGES]),
        line(PACMAN, ":: rocm-opencl-runtime and opencl-amd «are in conflict»").with(&[ROCM_PACKAGES]),
    ]).vague(),
    symptom(&[cause(PACKAGE_CONFLICT, Linux, "AMD's repository changed its name or release, and apt wants that accepted", "{sudo}apt update --allow-releaseinfo-change")], &[
        line(APT, "E: Repository 'repo.radeon.com/rocm/apt/latest jammy InRelease' «changed its» 'Origin' value").with(&[AMD_REPOSITORY]),
    ]),
    symptom(&[cause(PACKAGE_CONFLICT, Linux, "this release of amdgpu-install does not have that use case", "see `amdgpu-install --list-usecase`, and install the amdgpu-install that the guide for your release names")], &[
        line(USUAL, "«Usecase implementation» 'wsl' is not supported or invalid."),
    ]),
    symptom(&[cause(HOST_TOOLCHAIN, Any, "pip builds the package in an environment of its own, which does not have ROCm's torch", setup::NO_ISOLATION)
        .when(&[Either(&[Has(Mark::BuildIsolation), Says(&["Getting requirements to build", "build backend returned"])])])], &[
        line("ROCm/torch_migraphx#129", "Getting requirements to build wheel\nModuleNotFoundError: «No module named 'torch»'").unless(&["named 'torch.", "named 'torch_", "named 'torchv", "named 'torcha"]).if_amd(),
    ]).vague(),
    symptom(&[cause(MISSING_LIBRARY, Linux, "ROCgdb reaches Python through the link libamdpython.so, which its package did not make", "install the distribution's libpython, then reinstall rocm-gdb")], &[
        line("ROCm/ROCgdb#32", "rocgdb: error while loading shared libraries: «libamdpython.so: cannot» open shared object file"),
    ]),
    symptom(&[cause(NO_WHEEL, Any, "the package index that was given lacks a package that the ROCm wheel depends on", "install that package from PyPI first, then repeat the command")], &[
        line("vladmandic/sdnext#4404", "torch 2.9.0+rocm7.10.0 depends on filelock\nsome packages in these conflicts have no «matching distributions available» for your environment").near(&["+rocm"]),
    ]).vague(),
    symptom(&[cause(MISSING_DEVICE_PACKAGE, Any, "this version of the package has no kernels for that GPU, so pip installed it without any", "use another version or index, which `rocmkit find torch` names")], &[
        line("ROCm/TheRock#5347", "WARNING: rocm 7.14.0 «does not provide the extra 'device-»gfx950'"),
    ]),
    symptom(&[cause(NO_WHEEL, Any, "the wheel's file name has a form that pip 24.1 and later refuse", "rename the file to NAME-VERSION-TAGS.whl, or use a newer wheel")], &[
        line("ROCm/AMDMIGraphX#3263", "ERROR: «Invalid requirement:» 'onnxruntime-rocm==inference':").with(&[&["rocm=="]]),
        line(PIP, "ERROR: torch-2.4.0%2Brocm6.1.whl «is not a valid wheel filename».").with(&[&["rocm"]]), line(REPORTS, "ERROR: «Invalid wheel filename» (invalid version): 'torch-2.4.0%2Brocm6.1'").with(&[&["rocm"]]),
    ]),
    symptom(&[cause(TOOL_NOT_FOUND, Linux, "sudo has a PATH of its own, which lacks the folder of this tool", "give its whole path, which `command -v` shows without sudo")], &[
        line("ROCm/container-toolkit#139", "«sudo: amd-»ctk: command not found").with(&[&["command not found"]]), line(SHELL, "«sudo: rocm»info: command not found").with(&[&["command not found"]]),
    ]),
    symptom(&[cause(AMDSMI_MISMATCH, Linux, "pip builds amdsmi inside ROCm's folder, which only root may write", "{amdsmi}")], &[
        line("python 3.11.7", "error: could not create «'amdsmi.egg-info': Permission» denied"),
        line("ROCm/legacy-rocm-build#5988", "«Failed to build `amdsmi @ file:///opt/rocm»/share/amd_smi`"),
    ]),
    symptom(&[
        cause(NO_WHEEL, Any, "ROCm's torch is a wheel of over 4 GB, which this pip cannot put in its cache", "repeat the command with --no-cache-dir").when(&[InLine(&["Memoryview"])]),
        cause(MEMORY_LIMIT, Linux, "ROCm's wheels unpack to many GB, and pip's temporary folder or the disk is too small for them", "{set TMPDIR=/var/tmp} || free some disk space").when(&[InLine(&["Errno"])]),
    ], &[
        line("pypa/pip#13225", "torch-2.5.1%2Brocm6.2-cp312.whl\nValueError: «Memoryview is too large»").if_amd(),
        line(PIP, "torch-2.8.0%2Brocm6.4-cp312.whl\nERROR: Could not install packages «due to an OSError: [Errno 28]» No space left on device").if_amd(),
    ]),
    symptom(&[cause(HOST_TOOLCHAIN, Windows, "ROCm's kernel files have long names, and their paths pass Windows' limit of 260 characters",
        "turn on LongPathsEnabled in the registry || make the environment in a folder with a short path")], &[
        line(PIP, "C:\\a\nHINT: This error might have occurred since this system «does not have Windows Long Path» support enabled.").if_amd(),
    ]),
    symptom(&[cause(NO_WHEEL, Any, "ROCm's torch is a wheel of over 4 GB, whose zip headers this uv refuses", "install it with pip || upgrade uv")], &[
        line("astral-sh/uv#19440", "Failed to download `torch==2.13.0+rocm7.2`\n«zip64 extended information field was too long»").if_amd(),
    ]),
    symptom(&[cause(TOOL_NOT_FOUND, Linux, "the package amdgpu-install is not installed", "install its .deb or .rpm first, as AMD's install guide says")], &[
        line(SHELL, "sudo: «amdgpu-install: command not found»"),
    ]),
    symptom(&[cause(NO_WHEEL, Any, "this index of ROCm's wheels is for another family of GPUs", "{unset ROCM_SDK_TARGET_FAMILY}, and use the index that `rocmkit find torch` names")], &[
        line(THEROCK, "ValueError: «Requested ROCM_SDK_TARGET_FAMILY»=gfx1151 is not available in the distribution"),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Windows, "ROCm's DLLs need the Visual C++ runtime, which Windows does not come with", VISUAL_CPP)], &[
        line("ROCm/rocm-cli@f57c95f2", "The code execution cannot proceed «because VCRUNTIME140»_1.dll was not found.").if_amd(),
    ]),
    symptom(&[cause(NO_WHEEL, Any, "pip took PyPI's package named rocm, which is not AMD's", "install it with the --index-url that `rocmkit find torch` names")], &[
        line(PIP, "WARNING: «rocm 0.1.0 does not provide» the extra 'libraries'"),
    ]),
    symptom(&[cause(NO_WHEEL, Any, "the version in this wheel's name is not the one in its metadata", "download the wheel, and install the file")], &[
        line(PIP, "Requested torch «has inconsistent version»: expected '2.6.0+rocm6.4.1', but metadata has '2.6.0+git1ded221'").with(&[&["rocm"]]),
    ]).vague(),
    symptom(&[cause(PACKAGE_CONFLICT, Linux, "two of apt's source files name AMD's repository with different keys", "remove the older file from /etc/apt/sources.list.d")], &[
        line(APT, "E: «Conflicting values set for option» Signed-By regarding source repo.radeon.com/rocm/apt/6.2/").with(&[AMD_REPOSITORY]),
    ]),
];
