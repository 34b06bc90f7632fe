//! Errors of MIOpen, which compiles its kernels at run time and keeps them in the user's folders.

use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{Cause, cause, setup};

pub(super) const WITHOUT_MIOPEN: &str = "upgrade to a build for a newer ROCm || in torch, avoid MIOpen with torch.backends.cudnn.enabled = False";
const NO_CACHE: Cause = cause(
    MIOPEN_CACHE,
    Linux,
    "MIOpen cannot use its database or cache: the folder is read-only, on a network, shared between processes or damaged",
    "give it a fresh local one: {set MIOPEN_USER_DB_PATH=\"$(mktemp -d)\"}; {set MIOPEN_CUSTOM_CACHE_DIR=\"$(mktemp -d)\"}",
);

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[
        cause(MIOPEN_CACHE, Windows, "MIOpen cannot use its database or cache: it is damaged, or its folder cannot be written", "delete the folder .miopen in your user folder"),
        NO_CACHE,
    ], &[
        line(MIOPEN, "MIOpen Error: sqlite_db.cpp:209: «Internal error while accessing SQLite database»: disk I/O error"),
        line(MIOPEN, "MIOpen Error: sqlite_db.cpp:229: «Cannot open database file»:/home/u/.config/miopen/gfx90a.udb"),
        line("pytorch/pytorch#60477", "MIOpen(HIP): Warning sqlite_db.cpp:109: open memvfs: «unable to open database file»").near(&["MIOpen"]),
        line(MIOPEN, "MIOpen Error: «Timeout while waiting for Database»: gfx90a.ukdb"),
        line(MIOPEN, "MIOpen(HIP): Error [FlushUnsafe] «File is unwritable»: gfx90a.ufdb.txt").near(&["MIOpen"]),
        line("Lumi-supercomputer/LUMI-AI-Guide#108", "MIOpen(HIP): Warning [PlainTextDb] «Unable to create a directory»: /tmp/a").near(&["MIOpen"]),
        line(MIOPEN, "MIOpen Error: «Db lock has failed to lock»."),
        line(MIOPEN, "MIOpen Error: «Error creating file» </tmp/miopen-lockfiles/a.lock> for locking.").with(&[&["for locking"]]),
        line("SQLite", "MIOpen Error: sqlite_db.cpp:209: «database disk image is malformed»").near(&["MIOpen"]),
        line(MIOPEN, "MIOpen Error: «SQLite prepare error»: no such table: kern_db").near(&["MIOpen"]),
        line("libstdc++ 12", "MIOpen Error: «filesystem error: cannot» create directories: Permission denied [/.config/miopen]").near(&["miopen"]).unless(&["rocBLAS error"]),
        line("boost 1.74.0", "MIOpen Error: «boost::filesystem::»create_directories: Permission denied: \"/.cache/miopen\"").near(&["miopen"]),
    ]),
    symptom(&[cause(MIOPEN_KERNEL, Any, "MIOpen's kernel uses an instruction that {gpu} does not have: this MIOpen does not cover it", WITHOUT_MIOPEN)], &[
        line(LLVM, "MIOpen(HIP): Warning <inline asm>:14:20: «error: not a valid operand».\nv_add_f32 v4 v4 v4 row_bcast:15").near(&["row_bcast", "MIOpen"]),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Any, "MIOpen's compiler (comgr) does not take the GPU's target: it is of another release, or older than the GPU",
        "use a build of torch and MIOpen for a ROCm that covers the GPU, with no other ROCm on the loader's path")], &[
        line(MIOPEN, "MIOpen(HIP): Error [SetIsaName] '«amd_comgr_action_info_set_isa_name»(handle, isa.c_str())' INVALID_ARGUMENT (2)"),
    ]).first(setup::gpu_failure),
    symptom(&[cause(MIOPEN_KERNEL, Any, "MIOpen could not compile a kernel for {gpu}", WITHOUT_MIOPEN)], &[
        line(MIOPEN, "MIOpen Error: hipoc_program.cpp:286: «Code object build failed». Source: MIOpenIm2d2Col.cl"),
        line(MIOPEN, "MIOpen(HIP): Error [BuildHip] «HIPRTC status = HIPRTC_ERROR_COMPILATION» (6)"),
    ]).first(setup::gpu_failure).vague(),
    symptom(&[cause(MIOPEN_KERNEL, Any, "this MIOpen has no kernel for that convolution's shape and type on {gpu}",
        "{set MIOPEN_FIND_MODE=NORMAL} || upgrade to a build for a newer ROCm || in torch, avoid MIOpen with torch.backends.cudnn.enabled = False")], &[
        line(MIOPEN, "MIOpen Error: «No suitable algorithm was found to execute» the required convolution"),
        line(MIOPEN, "MIOpen Error: «No invoker was registered for» convolution forward. Was find executed?"),
        line("ROCm/MIOpen#3726", "MIOpen Error: Forward «Convolution cannot be executed due to incorrect params»"),
    ]).first(setup::gpu_failure).vague(),
    symptom(&[
        NO_CACHE.only(&[Either(&[Near(&["InternalError"]), Has(Mark::Container)]), Not(&Has(Mark::OutOfMemory))]),
        cause(MIOPEN_KERNEL, Any, "MIOpen could not compile or find a kernel for {gpu}", WITHOUT_MIOPEN).only(&[Not(&Has(Mark::OutOfMemory))]),
        NO_CACHE.only(&[Near(&["UnknownError"]), Not(&Has(Mark::Container)), Not(&Has(Mark::OutOfMemory))]),
    ], &[
        line(MIOPEN, "RuntimeError: «miopenStatusUnknownError»"),
        line(MIOPEN, "RuntimeError: «miopenStatusInternalError»"),
        line(MIOPEN, "RuntimeError: «miopenStatusNotImplemented»").unless(&["case "]),
        line(MIOPEN, "MIOPEN failure 3: «miopenStatusBadParm»").unless(&["case ", "return "]),
        line(MIOPEN, "«MIOpen: Error» [Compile] hiprtcCompileProgram failed").unless(&[".tn.model", ".ktn.model"]),
        line(MIOPEN, "«MIOpen Error:» hipoc_kernel.cpp:104: Failed to launch kernel: invalid argument"),
        line(MIOPEN, "«MIOpen(HIP): Error» [BaseGetSolution] result.out_pix_tile1 == 0").unless(&[".tn.model", ".ktn.model"]),
    ]).first(setup::gpu_failure).test("{set MIOPEN_LOG_LEVEL=5}, and run it again").bare(),
    symptom(&[cause(MIOPEN_KERNEL, Any, "MIOpen looks for a file of tuning hints that this build does not ship; it goes on without them", "upgrade to a build for a newer ROCm").harmless()], &[
        line("ROCm/rocm-libraries#5610", "MIOpen(HIP): Error [ai_heuristics.hpp:62] «Unable to load file: gfx»908_metadata.tn.model"),
    ]).bare(),
    symptom(&[cause(MIOPEN_CACHE, Any, "MIOpen met text where it reads a number, in one of its variables or in its user database", "remove the MIOPEN_ variables that you set || delete MIOpen's user database")], &[
        line("ROCm/pytorch#2837", "«MIOpen Error: sto»ul"),
    ]).vague(),
    symptom(&[cause(MISSING_LIBRARY, Any, "MIOpen does not find its library of convolution kernels for {gpu}, and goes on with slower ones", "upgrade ROCm's wheels, with the one for this GPU").harmless()], &[
        line("ROCm/TheRock#5340", "MIOpen(HIP): Warning «CK grouped conv library not found» for device gfx1151."),
    ]).bare(),
    symptom(&[cause(MIOPEN_KERNEL, Any, "MIOpen's own copies of C++'s standard names clash with the system's headers, when it compiles a kernel", WITHOUT_MIOPEN)], &[
        line("ROCm/rocm-libraries#2617", "«miopen_utility.hpp:»35:15: error: redefinition of 'forward'").with(&[&["redefinition"]]),
        line("ROCm/rocm-libraries#6862", "«miopen_type_traits.hpp:»35:15: error: redefinition of 'remove_reference'").with(&[&["redefinition"]]),
    ]),
    symptom(&[cause(MIOPEN_KERNEL, Any, "MIOpen is given no workspace for its fast kernel, and searches or falls back to a very slow one",
        "{set MIOPEN_FIND_MODE=FAST} || in torch, avoid MIOpen with torch.backends.cudnn.enabled = False").harmless()], &[
        line("ace-step/ACE-Step-1.5#310", "MIOpen(HIP): Warning «[IsEnoughWorkspace]» [EvaluateInvokers] Solver <GemmFwdRest>, workspace required: 25657344, provided ptr: 0 size: 0"),
    ]).bare(),
];
