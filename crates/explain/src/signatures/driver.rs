//! Errors of the amdgpu kernel driver, of its firmware and of DKMS.

use rocmkit_compat::doctor::ENROL_KEY;

use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{cause, crashes};

const OWN_DRIVER: &str = "{host}remove the package amdgpu-dkms and use the kernel's own driver (amdgpu-install takes --no-dkms) || boot a kernel that AMD lists for this ROCm";
const DEVICE: &str = "torvalds/linux drivers/gpu/drm/amd/amdgpu/amdgpu_device.c";
const AMDGPU: &[&str] = &["amdgpu", "amdkcl", "rock-dkms"];

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[cause(SECURE_BOOT, Native, "Secure Boot refuses the amdgpu module, because the key that DKMS signed it with is not enrolled", ENROL_KEY)], &[
        line("ROCm/legacy-rocm-build#4328", "modprobe: ERROR: could not insert 'amdgpu': «Key was rejected by service»").near(AMDGPU),
        line("kmod 30", "modprobe: ERROR: could not insert 'amdgpu': «Required key not available»").near(AMDGPU),
    ]),
    symptom(&[cause(DRIVER_NOT_LOADED, Native, "amdgpu needs other modules of the kernel, which are not installed",
        "{host}install the kernel's extra modules (on Ubuntu, linux-modules-extra of the running kernel), and restart")], &[
        line("ROCm/legacy-rocm-build#738", "«amdgpu: Unknown symbol amd_iommu»_bind_pasid (err 0)"),
        line("ROCm/gpu-operator#333", "modprobe -v amdgpu\n«modprobe: ERROR: ctx=»0x79e2 path=/lib/modules/6.14.0/kernel/drivers/gpu/drm/drm_exec.ko.zst error=No such file or directory")
            .with(&[&["/gpu/drm/"], &["No such file"]]).near(AMDGPU),
    ]),
    symptom(&[cause(DKMS_BUILD, Native, "the amdgpu module was built for another kernel than the one that runs", OWN_DRIVER)], &[
        line("kmod 30", "modprobe: ERROR: could not insert «'amdgpu': Unknown symbol» in module, or unknown parameter (see dmesg)"),
        line("kmod 30", "modprobe: ERROR: could not insert «'amdgpu': Exec format error»"),
        line(LINUX, "«amdgpu: disagrees about version of symbol» drm_open"),
        line(LINUX, "«amdkcl: Unknown symbol» drm_gem_prime_export (err -2)"),
        line("ROCm/legacy-rocm-build#774", "depmod: WARNING: /lib/modules/3.10.0/weak-updates/amdttm.ko «needs unknown symbol» a").with(&[&["/amd"]]),
    ]),
    symptom(&[cause(DRIVER_NOT_LOADED, Native, "nomodeset on the kernel's command line, or an unknown option, keeps amdgpu from loading",
        "{host}remove it from the kernel's command line or /etc/modprobe.d, and restart")], &[
        line("kmod 30", "modprobe: ERROR: could not insert «'amdgpu': Invalid argument»"),
        line("linux 5.10.223", "[drm:amdgpu_init [amdgpu]] *ERROR* «VGACON disables amdgpu» kernel modesetting."),
        line("ROCm/legacy-rocm-build#1010", "«nomodeset detected in kernel parameters». amdgpu requires KMS"),
    ]),
    symptom(&[
        cause(WSL, Wsl, "WSL's kernel has no amdgpu module, and needs none", "install ROCm without it: amdgpu-install --usecase=wsl,rocm --no-dkms"),
        cause(DRIVER_NOT_LOADED, Native, "this kernel has no amdgpu module: DKMS did not build one, and the kernel's own is not installed",
            "{host}{install \"linux-modules-extra-$(uname -r)\" / kernel-modules / linux}"),
    ], &[
        line("kmod 30", "modprobe: FATAL: «Module amdgpu not found» in directory /lib/modules/6.8.0-45-generic"),
    ]),
    symptom(&[
        cause(WSL, Wsl, "WSL needs no amdgpu module, and DKMS cannot build one there", "amdgpu-install --usecase=wsl,rocm --no-dkms"),
        cause(DKMS_BUILD, Native, "DKMS cannot build amdgpu without the kernel's headers",
            "{host}{install \"linux-headers-$(uname -r)\" / \"kernel-devel-$(uname -r)\" / linux-headers}, then: sudo dkms autoinstall"),
    ], &[
        line(DKMS, "Error! «Your kernel headers for kernel» 6.8.0 cannot be found at /lib/modules/6.8.0/build").if_amd(),
        line(DKMS, "Module build for kernel 6.8.0 «was skipped since the kernel headers» for this kernel do not seem to be installed.").if_amd(),
    ]),
    symptom(&[cause(DKMS_BUILD, Native, "the module must be compiled with the GCC that built the kernel, and that one is not installed", "{host}install the gcc-N that the message names, then: sudo dkms autoinstall")], &[
        line(SHELL, "DKMS make.log for amdgpu\n/bin/sh: 1: «gcc-1»2: not found").with(&[&[": not found"]]).near(&["amdgpu", "kernel was built"]).if_amd(),
    ]),
    symptom(&[
        cause(DKMS_BUILD, Native, "the disk is too full for the amdgpu module or the initramfs that holds it", "{host}free some space, in /boot by removing old kernels, then repeat the install").when(&[Says(&["No space left on device"])]),
        cause(DKMS_BUILD, Native, "this release of amdgpu-dkms does not build for this kernel", OWN_DRIVER),
    ], &[
        line(DKMS, "Error! «Bad return status for module build» on kernel: 6.14.0-24-generic (x86_64)\nConsult /var/lib/dkms/amdgpu/6.12.12/build/make.log").near(AMDGPU),
        line("ROCm/legacy-rocm-build#3870", "error: macro \"«__assign_str\" passed 2» arguments, but takes just 1").if_amd(),
        line(REPORTS, "dpkg: «error processing package amdgpu-dkms» (--configure):"),
        line(DKMS, "Error! «Build of amdgpu.ko failed» for: 6.8.0-31-generic (x86_64)"),
        line("ROCm/amdgpu#52", "«DKMS make.log for amdgpu»-6.8.5 for kernel 6.11.0\nmake: *** [Makefile:224] Error 2"),
        line("ROCm/hip#2204", "«/var/lib/dkms/amdgpu»/6.8.5/build/amd/amdkcl/a.c:3:1: error: too few arguments to function").with(&[&["error:", "Error "]]),
        line(USUAL, "«amd/amdkcl/»kcl_drm.c:3:1: error: too few arguments to function").with(&[&["error:", "Error "]]),
        line("ROCm/amdgpu#187", "«amd/amdgpu/»amdgpu_drv.c:2416:25: error: implicit declaration of function").with(&[&[": error:"]]),
        line(LINUX, "«amd/amdkfd/»kfd_svm.c:24:2: error: implicit declaration of function").with(&[&[": error:"]]),
        line(REPORTS, "configure: error: «cannot detect CFLAGS»").if_amd(),
        line(APT, "«Errors were encountered while processing:» amdgpu-dkms").near(&["amdgpu-dkms", "rock-dkms"]),
        line(USUAL, "«WARNING: amdgpu dkms failed» for running kernel"),
        line(DKMS, "ERROR (dkms apport): «kernel package linux-headers»-6.9.3 is not supported").if_amd(),
    ]).vague(),
    symptom(&[cause(FIRMWARE, Native, "the driver cannot load the GPU's firmware: the files are missing, faulty, or older than the GPU",
        "{host}{install linux-firmware / amd-gpu-firmware / linux-firmware} in its newest version (Debian calls it firmware-amd-graphics), rebuild the initramfs, and restart")], &[
        line("ROCm/legacy-rocm-build#1357", "amdgpu 0000:03:00.0: «Direct firmware load for amdgpu/»gc_11_5_1_pfp.bin failed with error -2").unless(&["_cap.bin", "isp_", "_mes_2.bin"]),
        line(LINUX, "amdgpu 0000:03:00.0: «firmware: failed to load amdgpu/»psp_13_0_0_sos.bin (-2)").unless(&["_cap.bin", "isp_", "_mes_2.bin"]),
        line("linux 6.1.195", "[drm:amdgpu_pci_probe [amdgpu]] *ERROR* «amdgpu requires firmware installed»"),
        line("NixOS/nixpkgs#419838", "amdgpu 0000:03:00.0: amdgpu: «failed to load ucode» DMCUB(0x3D)").near(&["amdgpu"]),
    ]),
    symptom(&[cause(NO_PCIE_ATOMICS, Native, "this GPU needs PCIe atomics, and its slot or virtual machine does not pass them",
        "move the GPU to a PCIe 3 slot that is wired to the CPU, with no riser or dock; in a virtual machine, pass it through as a single function")], &[
        line(KFD, "kfd kfd: amdgpu: skipped device 1002:67df, «PCI rejects atomics» 730<0"),
    ]),
    symptom(&[cause(NO_PCIE_ATOMICS, Any, "this code needs PCIe atomics, and the GPU's slot or virtual machine does not pass them",
        "upgrade the software, whose newer builds often do without || move the GPU to a slot wired to the CPU; in a virtual machine, pass it through as a single function on a port with atomics || rebuild the kernels without printf and assert")], &[
        line(HIP, ":1:rocvirtual.cpp :3013: «Pcie atomics not enabled», hostcall not supported"),
        line("ROCm/legacy-rocm-build#6520", "NCCL WARN HIP failure '«the operation cannot be performed in the present state»'").if_amd(),
    ]),
    symptom(&[
        cause(FEATURE_UNSUPPORTED, Native, "the driver's compute part has never had this older chip", "use the program's Vulkan or OpenCL back end on it")
            .when(&[Either(&[Gpu(&["gfx6", "gfx7"]), InLine(&["OLAND", "TAHITI", "PITCAIRN", "VERDE", "HAINAN", "BONAIRE", "KABINI", "MULLINS", "TOPAZ", "STONEY"])])]),
        cause(KERNEL_TOO_OLD, Native, "this kernel's driver does not know the GPU", "{host}boot a newer kernel, or install AMD's amdgpu-dkms"),
    ], &[
        line(KFD, "kfd kfd: amdgpu: GC IP 0b0501 «not supported in kfd»"),
        line(AMDGPU_MODULE, "amdgpu 0000:03:00.0: amdgpu: «Failed to add gfx ip block»(GC_HWIP:0xc0001)"),
        line("ROCm/legacy-rocm-build#259", "amdgpu 0000:04:00.0: «kfd not supported on this ASIC»"),
        line(AMDGPU_MODULE, "amdgpu: «This hardware requires experimental hardware support»."),
        line(USUAL, "kfd kfd: «DID 731f is missing in supported_devices»"),
    ]),
    symptom(&[cause(DRIVER_FAILED, Native, "the firmware of the machine gave the GPU no address space for its memory",
        "turn on Above 4G Decoding, and turn off CSM, in the BIOS || {boot pci=realloc}")], &[
        line("linux 5.10.223", "amdgpu 0000:03:00.0: BAR 0: «no space for [mem size» 0x400000000 64bit pref]").with(&[&["64bit pref"]]).near(&["amdgpu"]),
        line(AMDGPU_MODULE, "[drm:amdgpu_device_resize_fb_bar [amdgpu]] «Not enough PCI address space» for a large BAR."),
        line("ROCm/legacy-rocm-build#6176", "amdgpu 0000:08:00.0: amdgpu: «trn=2 ACK should not assert»! wait again !"),
    ]).vague(),
    symptom(&[cause(DRIVER_FAILED, Native, "the driver of this older APU needs the IOMMU, which is off or not described by the BIOS",
        "turn on the IOMMU in the BIOS || {boot amdgpu.ignore_crat=1}")], &[
        line(KFD, "kfd kfd: amdgpu: «Error initializing iommuv2»"),
        line(KFD, "kfd kfd: amdgpu: «Failed to resume IOMMU for device» 1002:15d8"),
    ]),
    symptom(&[
        cause(DRIVER_FAILED, Native, "the firmware of the machine gave the GPU no address space for its memory",
            "turn on Above 4G Decoding, and turn off CSM, in the BIOS || {boot pci=realloc}").only(&[Near(&["error -12"])]),
        cause(DRIVER_FAILED, Native, "the GPU was not reset before it was passed to a virtual machine", "restart the host, and keep its own amdgpu from taking the GPU")
            .only(&[Either(&[Has(Mark::VirtualMachine), Near(&["PSP create ring", "PSP tmr"])])]),
        cause(KERNEL_TOO_OLD, Native, "the driver or its firmware is too old to start the GPU", "{host}install a newer kernel and linux-firmware"),
        cause(DRIVER_FAILED, Native, "the GPU does not answer: its slot, its power or the BIOS's settings are at fault", "turn on Above 4G Decoding, reseat the card, and power the machine off and on"),
    ], &[
        line("ROCm/legacy-rocm-build#6281", "amdgpu 0000:03:00.0: amdgpu: «Fatal error during GPU init»"),
        line("ROCm/legacy-rocm-build#2747", "[drm:psp_hw_start [amdgpu]] «*ERROR* PSP» create ring failed!"),
        line(AMDGPU_MODULE, "amdgpu 0000:03:00.0: «amdgpu: PSP» load sos failed!").with(&[&["failed"]]),
        line("ROCm/gpu-operator#66", "[drm:amdgpu_ring_test_helper [amdgpu]] «*ERROR* ring» kiq_2.1.0 test failed (-110)").with(&[&["test failed"], &["amdgpu"]]),
        line("ROCm/legacy-rocm-build#6281", "«amdgpu: probe of» 0000:03:00.0 failed with error -22"),
        line(LINUX, "amdgpu 0000:03:00.0: «probe with driver amdgpu failed» with error -22"),
        line("ROCm/legacy-rocm-build#4454", "amdgpu: get «invalid ip discovery binary» signature"), line("linux 6.1.195", "«amdgpu_discovery_init failed»"),
        line(DEVICE, "[drm:amdgpu_device_ip_init [amdgpu]] *ERROR* hw_«init of IP block» <psp> failed -22"),
        line("RadeonOpenCompute/ROCm_Documentation#107", "[drm:amdgpu_ib_ring_tests [amdgpu]] *ERROR* «IB test failed on» comp_1.0.1 (-110)."),
        line("ROCm/gpu-operator#66", "amdgpu 0000:03:00.0: amdgpu: «amdgpu_device_ip_init failed»"),
        line(KFD, "kfd kfd: amdgpu: device 1002:744c «NOT added due to errors»"),
    ]).test("{host}sudo dmesg | grep -B20 -e 'GPU init' -e 'NOT added', for the first error").vague(),
    symptom(&[cause(GPU_HANG, Native, "the GPU did not wake from runtime power saving, or dropped off the bus", "{boot amdgpu.runpm=0} || check its slot and power")], &[
        line(LINUX, "amdgpu 0000:03:00.0: «Unable to change power state from D3»cold to D0, device inaccessible").near(&["amdgpu"]),
        line(AMDGPU_MODULE, "amdgpu 0000:03:00.0: amdgpu: «device lost from bus»!").near(&["amdgpu"]),
        line(AMDGPU_MODULE, "amdgpu 0000:03:00.0: amdgpu: «amdgpu_device_ip_resume failed» (-62)."),
        line("ROCm/legacy-rocm-build#2197", "[amdgpu]] *ERROR* «resume of IP block» <gfx_v9_0> failed -110"),
    ]),
    symptom(&[cause(MULTI_GPU, Native, "the IOMMU blocks the GPU's access to memory or to another GPU", "{boot iommu=pt}")], &[
        line(LINUX, "amdgpu 0000:03:00.0: AMD-Vi: Event logged [«IO_PAGE_FAULT» domain=0x000e address=0x0 flags=0x0020]").with(&[&["amdgpu"]]),
    ]),
    symptom(&[cause(MEMORY_LIMIT, Native, "the driver lets the GPU hold only a part of the system's memory, and that is used up",
        "use a smaller model || {host}raise ttm.pages_limit, in pages of 4 KiB, on the kernel's command line")], &[
        line(AMDGPU_MODULE, "amdgpu: «SVM mapping failed, exceeds resident system memory limit»"),
    ]),
    symptom(&[cause(DRIVER_FAILED, Native, "an option of the amdgpu module has a value that its compute part refuses", "{host}remove it from the kernel's command line or /etc/modprobe.d, and restart")], &[
        line("CachyOS/linux-cachyos#643", "amdgpu: «sched_policy has invalid value»"),
    ]),
    symptom(&[cause(DRIVER_FAILED, Native, "the driver could not read the GPU's video BIOS, as happens when it is passed to a virtual machine", "give the virtual machine the GPU's ROM file, and keep the host from using the GPU")], &[
        line(AMDGPU_MODULE, "amdgpu 0000:01:00.0: amdgpu: «Unable to locate a BIOS ROM»").near(&["amdgpu"]),
    ]),
    symptom(&[cause(DRIVER_FAILED, Native, "the GPU reports a fault of its own hardware or memory", "{host}power the machine off and on; if it comes back, see `amd-smi metric --ecc`, and have the GPU checked")], &[
        line(AMDGPU_MODULE, "amdgpu: «uncorrectable hardware error»(ERREVENT_ATHUB_INTERRUPT) detected!").unless(&[" 0 uncorrectable", ": 0 uncorrectable"]).near(&["amdgpu"]),
        line(HIP, "HIP error: «uncorrectable ECC error» encountered").if_amd(),
    ]).vague(),
    symptom(&[cause(GPU_HANG, Native, "the GPU's power firmware (SMU) stopped answering the driver", "{host}update the kernel and linux-firmware, and undo any overclocking || {boot amdgpu.runpm=0}").warns()], &[
        line(AMDGPU_MODULE, "amdgpu: «SMU: I'm not done with your previous» command"), line(AMDGPU_MODULE, "amdgpu: «SMU: response:0xFFFFFFFF» for index:18"),
        line("ROCm/ROC-smi#31", "amdgpu: «[powerplay] Failed to send message»: 0x26, ret value: 0x0"),
        line(AMDGPU_MODULE, "amdgpu: «Failed to export SMU metrics» table!"),
        line("ROCm/legacy-rocm-build#6101", "amdgpu: «SMU is in hanged state», failed to send smu message!"),
    ]).bare(),
    symptom(&[cause(DRIVER_FAILED, Native, "the amdgpu driver itself crashed", "{host}boot another kernel, or change between its own driver and amdgpu-dkms, and restart")], &[
        line(LINUX, "«RIP: 0010:amdgpu_»vm_bo_update+0x1/0x20 [amdgpu]").unless(&["WARNING:", "amdgpu_dm"]), line(LINUX, "«RIP: 0010:kfd_»process_evict_queues+0x1/0x20 [amdgpu]").unless(&["WARNING:"]),
        line(LINUX, "«RIP: 0010:svm_range»_restore_pages+0x1/0x20 [amdgpu]").unless(&["WARNING:"]),
    ]).vague(),
    symptom(&[cause(MEMORY_LIMIT, Native, "the processes on this GPU have more queues than its hardware holds", "run fewer processes on it || {set GPU_MAX_HW_QUEUES=2}").warns()], &[
        line(AMDGPU_MODULE, "amdgpu: «Runlist is getting oversubscribed»."), line(AMDGPU_MODULE, "amdgpu: «No more SDMA queue to allocate»"),
    ]).bare(),
    symptom(&[cause(GPU_HANG, Native, "work on the GPU did not end or give way in time, and the driver gave up on it", "{host}update the kernel and linux-firmware || use a smaller batch, or a GPU that drives no display").warns()], &[
        line("ROCm/legacy-rocm-build#5997", "amdgpu: ring gfx_0.0.0 «timeout, signaled seq»=1036139, emitted seq=1036141").near(&["amdgpu"]),
        line("ollama/ollama#738", "amdgpu: «Queue preemption time out»"), line("ollama/ollama#738", "amdgpu: «Failed to evict process queues»"),
        line("ROCm/legacy-rocm-build#6313", "amdgpu: The «cp might be in an unrecoverable» state"),
        line(USUAL, "amdgpu: «VRAM is lost due to GPU reset»!"), line(USUAL, "amdgpu: «failed to remove hardware queue from MES», doorbell=0x1002"),
    ]).first(crashes::gpu_fault).bare(),
    symptom(&[cause(DKMS_BUILD, Native, "DKMS still lists an amdgpu module whose sources were removed", "{host}delete that version's folder in /var/lib/dkms/amdgpu, then repeat the install")], &[
        line(DKMS, "Error! «Could not locate dkms.conf» file.\nFile: /var/lib/dkms/amdgpu/2.7-27/source/dkms.conf does not exist.").near(AMDGPU),
    ]),
    symptom(&[cause(DKMS_BUILD, Native, "DKMS still has this amdgpu module from an earlier install", "{host}remove it with `sudo dkms remove amdgpu/VERSION --all`, then repeat the install")], &[
        line(DKMS, "Error! «DKMS tree already contains»: amdgpu/6.8.5").with(&[AMDGPU]),
    ]),
    symptom(&[cause(DRIVER_FAILED, Native, "the GPU overheated, and the driver shuts the machine down", "see to its cooling, or lower its power limit")], &[
        line(USUAL, "amdgpu: ERROR: «GPU over temperature range»(SW CTF) detected!"),
    ]),
    symptom(&[cause(MEMORY_LIMIT, Native, "the driver keeps moving host memory that the GPU has mapped, and stops its work each time", "load the model without mmap or pinned memory || leave more of the system's memory free").warns()], &[
        line(USUAL, "workqueue: «svm_range_restore_work [amdgpu] hogged» CPU for >10000us"), line(USUAL, "workqueue: amdgpu_amdkfd_restore_«userptr_worker [amdgpu] hogged» CPU for >10000us"),
    ]).bare(),
];
