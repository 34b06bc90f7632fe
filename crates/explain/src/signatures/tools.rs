//! Errors of ROCm's profilers, debugger, monitors and video libraries.

use super::fixes::NEWER_DRIVER;
use super::install::TOOLS;
use super::rows::{Group, line, symptom};
use super::shapes::SHAPE;
use super::sources::*;
use crate::codes::*;
use crate::diagnose::On::*;
use crate::diagnose::cause;

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[cause(FEATURE_UNSUPPORTED, Linux, "the first rocprof does not cover {gpu}", "use rocprofv3")], &[
        line("NixOS/nixpkgs#303563", "«rocprof(v1) is not supported» on this device."), line("ROCm/legacy-rocm-build#3498", "ERROR gfx942 «is not enabled rocprofv1»."),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Linux, "this release of the ROCm tool does not take that option", "use the options that its --help lists || upgrade the program that calls it, or ROCm")], &[
        line("ROCm/rocprof-compute-viewer#6", "rocprofv3«: error: unrecognized arguments»: --att=true").with(&[TOOLS]),
        line("Genesis-Embodied-AI/genesis-world#2680", "rocm-smi«: error: argument» -d/--device: invalid int value: '0-255'").with(&[TOOLS]),
        line("ROCm/amdsmi#91", "Parameter '--a' «is invalid. Run '--help' for more» info. Error code: -2"),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Linux, "the profiler cannot load one of its own libraries, such as aqlprofile or roctracer", "install that part of ROCm, from the same release")], &[
        line("ROCm/rocprofiler#10", "«aqlprofile API table load failed»: HSA_STATUS_ERROR"),
        line("ROCm/legacy-rocm-build#909", "«Tool lib \"»/opt/rocm/roctracer/tool/libtracer_tool.so\" failed to load.").with(&[&["failed to load"]]),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Linux, "{gpu} or its driver cannot collect these counters in one pass, or does not have this kind of sampling", "ask for fewer at a time, of those that `rocprofv3 -L` lists")], &[
        line("ROCm/rocm-systems#8331", "«ROCPROFILER_STATUS_ERROR_EXCEEDS_HW_LIMIT»"),
        line("ROCm/TheRock#4034", "Given «PC sampling configuration is not supported» on any of the agents"),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Linux, "the profiler needs Python packages or the locale en_US.UTF-8, which ROCm does not install", "install what the message names; the packages are in the profiler's requirements.txt")], &[
        line("ROCm/legacy-rocm-build#3498", "[ERROR] The 'dash>=1.12.0' package «was not found in the current execution environment»."),
        line("ROCm/rocprofiler-compute#485", "ERROR Please ensure that the «'en_US.UTF-8' locale is available» on your system."),
    ]),
    symptom(&[
        cause(FEATURE_UNSUPPORTED, Any, "ROCgdb cannot debug {gpu} on this system", "use a GPU and a system that AMD lists for its debugger"),
        cause(DRIVER_TOO_OLD, Native, "the kernel's driver lacks the interface for debugging that this ROCgdb needs", NEWER_DRIVER),
    ], &[
        line("ROCm/legacy-rocm-build#5949", "warning: «amd-dbgapi: unable to enable» GPU debugging due to a restriction error"),
        line("ROCm/ROCgdb#6", "«amd-dbgapi: fatal error»: queue_snapshot failed (rc=-1)"),
    ]).vague(),
    symptom(&[cause(LIBRARY_FAULT, Linux, "a program that ended badly left ROCm SMI's lock in /dev/shm, or many processes race for it", "end those programs, then: {sudo}rm /dev/shm/rocm_smi*")], &[
        line("ROCm/rocm_smi_lib#88", "Failed to initialize «RSMI device mutex» after 5 seconds."),
    ]),
    symptom(&[cause(LIBRARY_FAULT, Linux, "ROCm SMI cannot parse what the driver reports for one of the GPUs, often the integrated one", "upgrade it || use amd-smi")], &[
        line("ROCm/rocm_smi_lib#167", "«Exception caught: map::at»"),
        line("ROCm/rocm_smi_lib#182", "src/«rocm_smi.cc:»133: uint64_t get_multiplier_from_str(char): Assertion `false' failed.").with(&[&["Assertion"]]),
    ]).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Native, "the driver keeps overdrive off, or this user may not change it", "run the tool as root || {boot amdgpu.ppfeaturemask=0xffffffff}")], &[
        line("ROCm/ROC-smi#59", "«Unable to write to sysfs file» /sys/class/drm/card0/device/pp_od_clk_voltage").with(&[&["/pp_"]]),
    ]),
    symptom(&[cause(AMDSMI_MISMATCH, Linux, "the caller was built for another release of AMD SMI, whose structures differ", "rebuild or upgrade it, for the installed ROCm")], &[
        line("ROCm/pyrsmi#28", "ERROR:root:AMDSMI Error: «AMDSMI_STATUS_INVAL»: Invalid parameters.").with(&[&["rror"]]).unless(&["case "]),
    ]).vague(),
    symptom(&[cause(MISSING_LIBRARY, Linux, "Slurm is told to find GPUs through ROCm SMI, and cannot load that library", "install ROCm SMI where slurmd's loader finds it || list the GPUs' files in gres.conf")], &[
        line("openhpc/ohpc#2057", "slurmd: «Configured with rsmi, but» that lib wasn't found."),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Linux, "ROCm's video and JPEG decoders need Mesa's VA-API driver, which is missing or older than {gpu}", "{install mesa-va-drivers / mesa-va-drivers / mesa}")], &[
        line("ROCm/rocDecode#243", "«VAAPI failure: vaInitialize»(va_display_) failed"), line("ROCm/rocAL#491", "InitializeDecoder(): «Failed to initialize the VA-API»").if_amd(),
    ]),
    symptom(&[cause(KFD_NOT_PASSED, Linux, "the GPU Tracker of AMD's Container Toolkit has given this GPU to another container, or its state is stale", "end that container || {host}sudo amd-ctk gpu-tracker reset")], &[
        line(TOOLKIT, "GPUs [0] «are exclusive and already in use»"), line(TOOLKIT, "GPU info mismatch: «please reset GPU Tracker»"),
    ]),
    symptom(&[cause(AMDSMI_MISMATCH, Linux, "torch asks amdsmi about the GPU because NVIDIA's pynvml is installed, and amdsmi is not", "pip uninstall pynvml nvidia-ml-py || {amdsmi}")], &[
        line("vladmandic/sdnext#3181", "NameError: «name 'amdsmi' is not defined»"),
    ]),
    symptom(&[cause(AMDSMI_MISMATCH, Native, "the amdsmi package is missing, or did not load", "{amdsmi}")], &[
        line(PYTHON, "NameError: «name 'amdsmi_»init' is not defined").with(&[&["not defined"]]),
        line(PYTHON, "ImportError: cannot import name 'AmdSmiMemoryType' «from 'amdsmi»'").with(&[&["cannot import"]]),
        line(PYTHON, "«KeyError: 'libamd_smi».so'"),
        line(TORCH, "ModuleNotFoundError: «amdsmi does not seem to be installed» or it can't be imported."), line(SHAPE, "ImportError: «amdsmi package is not installed»."),
    ]).vague(),
    symptom(&[cause(AMDSMI_MISMATCH, Native, "AMD SMI does not know the layout of the metrics that this driver or firmware gives", "use an AMD SMI and a driver of one ROCm release"),
        cause(FEATURE_UNSUPPORTED, Native, "the GPU does not offer that reading, as in a virtual machine or on an APU", "upgrade the caller, so that it passes over it")], &[
        line(AMDSMI, "AmdSmiLibraryException: Error code: 43 | «AMDSMI_STATUS_UNEXPECTED_»DATA").near(&["Exception", "rror"]).unless(&["case "]),
        line("ROCm/rocm-systems#2444", "«Unable to load gpu metrics table»; version not supported"),
        line(AMDSMI, "Error: «RSMI_STATUS_UNEXPECTED_»DATA").near(&["Exception", "rror"]).unless(&["case "]),
    ]).vague(),
    symptom(&[cause(NOT_IN_BUILD, Windows, "the amdsmi that comes with Windows' driver is for virtualisation, and its library is not shipped", "use hipInfo.exe, or `rocmkit devices`")], &[
        line("ROCm/amdsmi#12", "C:\\a\nFileNotFoundError: «Could not find module 'libsmi_»host.dll'"),
    ]),
    symptom(&[cause(ROCM_NOT_FOUND, Linux, "the SMI tool cannot find its own Python modules or library: it is not where it was installed, or two installs are mixed",
        "run the one in \"{rocm}/bin\" || reinstall its package")], &[
        line(AMDSMI, "«Still couldn't import 'amdsmi» related scripts'."), line(AMDSMI, "«Unable to load the rocm_smi library»."),
        line(PYTHON, "ModuleNotFoundError: «No module named 'rsmiBindings»'"), line(PYTHON, "ModuleNotFoundError: «No module named 'amdsmi_»commands'"),
    ]),
    symptom(&[cause(KFD_PERMISSION, Native, "only root may read or change that setting of the GPU", "run the tool as root; a container needs --privileged")], &[
        line(AMDSMI, "AmdSmiLibraryException: «AMDSMI_STATUS_NO_PERM» - Permission Denied").unless(&["case "]), line(AMDSMI, "Error: «RSMI_STATUS_PERMISSION»").unless(&["case "]),
    ]).vague(),
];
