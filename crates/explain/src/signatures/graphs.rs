//! Errors of the frameworks that compile a graph: JAX, TensorFlow and ONNX Runtime.

use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{cause, setup};

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[cause(VERSION_MISMATCH, Linux, "JAX's ROCm plugin is missing, or is not of jaxlib's version", "install jax, jaxlib and both plugin packages in one version: `rocmkit find jax` prints the line")], &[
        line(JAX, "RuntimeError: Unable to initialize backend 'rocm': «Backend 'rocm' is not in the list of known backends»"),
        line(JAX, "JAX plugin jax_rocm7_plugin version 0.6.0 is installed, but «it is not compatible with the installed jaxlib» version 0.7.1").if_amd(),
        line(XLA, "«Mismatched PJRT plugin PJRT API version» (0.54) and framework PJRT API version 0.70").if_amd(),
        line(XLA, "«Unexpected PJRT_»Client_Create_Args size: expected 88, got 72").if_amd(),
        line(JAX, "RuntimeError: jaxlib is version 0.4.35, «but this version of jax requires» version >= 0.5.0.").if_amd(), line(USUAL, "module 'jaxlib.xla_extension' «has no attribute 'GpuAllocatorConfig»'").if_amd(),
        line(USUAL, "UNIMPLEMENTED: «No registered implementation for custom call» to hipsolver_getrf_ffi for platform ROCM").if_amd(),
        line("ROCm/TheRock#7067", "«No FFI handler registered for» hipsolver_getrf_ffi on a platform ROCM").if_amd(),
    ]),
    symptom(&[cause(NOT_IN_BUILD, Any, "this build of ONNX Runtime has no provider for AMD GPUs; from 1.23 that is MIGraphX, and no longer ROCm's",
        "uninstall every onnxruntime package, install AMD's onnxruntime-migraphx alone, and ask for MIGraphXExecutionProvider")], &[
        line(ORT, "UserWarning: Specified provider «'ROCMExecutionProvider' is not in available» provider names."),
        line(ORT, "UserWarning: Specified provider «'MIGraphXExecutionProvider' is not in available» provider names."),
        line("ROCm/onnxruntime@6ac4f7666", "EP Error «Unknown Provider Type: ROCM»ExecutionProvider"),
    ]),
    symptom(&[cause(NOT_IN_BUILD, Any, "the program asks ONNX Runtime for CUDA, and so runs on the CPU", "install AMD's onnxruntime-migraphx alone, and ask for MIGraphXExecutionProvider").harmless()], &[
        line("ROCm/onnxruntime@6ac4f7666", "UserWarning: Specified provider «'CUDAExecutionProvider' is not in available» provider names.").if_amd(),
    ]).bare(),
    symptom(&[cause(CPU_BUILD, Any, "the JAX that is installed has no ROCm plugin, or one that did not load or does not cover {gpu}", "`rocmkit find jax` prints the line that installs it")], &[
        line(JAX, "«Unknown backend: 'gpu' requested», but no platforms that are instances of gpu are present.").if_amd(),
        line("ROCm/TheRock#4578", "RuntimeError: «Unknown backend rocm». Available backends are ['cpu']"),
        line(USUAL, "INTERNAL: «no supported devices found for platform ROCM»"),
        line("jax 0.4.16", "«No GPU/TPU found, falling back to CPU».").if_amd(),
        line("jax-ml/jax#18747", ">>> jax.devices()\n«[CpuDevice(id=0)]»").if_amd(),
    ]).bare(),
    symptom(&[
        cause(MISSING_LIBRARY, Linux, "JAX's ROCm plugin needs a library that is not installed, or not on the loader's path", "install the library that the message names || {prepend LD_LIBRARY_PATH={rocm}/lib}")
            .when(&[Says(&["cannot open shared object"])]),
        cause(VERSION_MISMATCH, Linux, "JAX's ROCm plugin does not fit this jaxlib or this ROCm", "install jax, jaxlib and both plugin packages in one version: `rocmkit find jax` prints the line"),
    ], &[
        line(JAX, "Jax plugin configuration error: «Exception when calling jax_plugins.xla_rocm»60.initialize()"),
        line("ROCm/TheRock#5369", "WARNING «rocm_plugin_extension not found»"), line(JAX, "WARNING «rocm_plugin_extension is not found»."),
    ]).bare(),
    symptom(&[cause(MISSING_LIBRARY, Linux, "the framework could not load or start MIOpen or rocBLAS: they are missing, or of another ROCm than it was built for",
        "install the ROCm release that this build names || {prepend LD_LIBRARY_PATH={rocm}/lib}").only(&[Not(&Has(Mark::OutOfMemory))])], &[
        line("tensorflow-rocm 2.14.0.600", "UNIMPLEMENTED: «DNN library is not found».").if_amd(), line(XLA, "FAILED_PRECONDITION: «DNN library initialization failed».").if_amd(),
        line("tensorflow-rocm 2.14.0.600", "«Cannot dlopen some GPU libraries».").if_amd(),
        line(ORT, "«Failed to load library libonnxruntime_providers_»rocm.so").with(&[&["providers_rocm", "providers_migraphx"]]),
    ]).first(setup::gpu_failure).bare(),
    symptom(&[
        cause(PROJECT_ALLOWLIST, Linux, "this TensorFlow's list of GPUs leaves {gpu} out", "upgrade tensorflow-rocm").when(&[Gpu(&["gfx"]), Not(&Gpu(&["gfx1030", "gfx1100"])), Not(&Near(&["version : gfx1030", "version : gfx1100"]))]),
        cause(PROJECT_ALLOWLIST, Linux, "a comma is missing from this TensorFlow's list of GPUs, so it refuses both gfx1030 and gfx1100", "upgrade tensorflow-rocm"),
    ], &[
        line("ROCm/tensorflow-upstream#2404", "The supported AMDGPU «versions are gfx1030gfx1100», gfx900"),
    ]),
    symptom(&[cause(GRAPH_CAPTURE, Linux, "HIP refuses a graph that XLA recorded", "run without graphs: {set XLA_FLAGS=--xla_gpu_enable_command_buffer=} || upgrade JAX and ROCm")], &[
        line("openxla/xla#8692", "XlaRuntimeError: INTERNAL: «Failed to launch HIP graph»: HIP_ERROR_InvalidValue"),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Linux, "ONNX Runtime cannot load its ROCm provider: it was built for another ROCm release, or MIOpen is not installed",
        "install the ONNX Runtime that AMD built for the installed ROCm")], &[
        line("Jeka8833/FoxyFace#13", "RuntimeError: ROCM_PATH is set but «ROCM wasn't able to be loaded»."),
    ]).vague(),
    symptom(&[cause(VERSION_MISMATCH, Any, "Python does not find MIGraphX's module: it lies in ROCm's lib folder, and is built for one version of Python",
        "use the Python that its migraphx.cpython-*.so names, and {prepend PYTHONPATH={rocm}/lib}")], &[
        line("ROCm/legacy-rocm-build#5500", "AttributeError: «module 'migraphx' has no attribute» 'parse_onnx'"),
        line(PYTHON, "ModuleNotFoundError: «No module named 'migraphx»'"),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Linux, "ONNX Runtime does not find its own libraries for GPU providers", "put the folder onnxruntime/capi on LD_LIBRARY_PATH || upgrade it").harmless()], &[
        line("microsoft/onnxruntime#23584", "[W:onnxruntime] «Init provider bridge failed».").if_amd(),
    ]).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "MIOpen or hipBLASLt does not have this operation for this type, such as float64 or a complex one", "use float32 there || upgrade JAX or TensorFlow")], &[
        line("elixir-nx/xla#58", "INTERNAL: «Unsupported convolution datatype»").if_amd(), line("jax-ml/jax@14c3c6343b", "INTERNAL: «GEMM is not supported by cublasLt» and legacy cublas fallback is removed.").if_amd(),
    ]),
];
