"""Which AMD GPUs and which ROCm are here, and will this software run on them?

Nothing in this module starts HIP, forks or prints. It needs no ROCm and no GPU, and reads
environment variables at each call. A value that is not known is None.
"""

from ._native import (
    Check,
    Device,
    DeviceVerdict,
    Explanation,
    Finding,
    Gpu,
    Install,
    Link,
    Support,
    Targets,
    Version,
    __version__,
    check,
    covers,
    devices,
    explain,
    fully_connected,
    gpu,
    install,
    link,
    parse_version,
    support,
    targets,
)

__all__ = [
    "ArgumentTypeError",
    "Check",
    "Device",
    "DeviceVerdict",
    "Error",
    "Explanation",
    "Finding",
    "Gpu",
    "Install",
    "Link",
    "ReadError",
    "Support",
    "Targets",
    "Version",
    "__version__",
    "check",
    "covers",
    "devices",
    "explain",
    "fully_connected",
    "gpu",
    "install",
    "link",
    "parse_version",
    "support",
    "targets",
]


class Error(ValueError):
    """An argument is not valid. Every exception of rocmkit is one of these."""


class ArgumentTypeError(Error, TypeError):
    """An argument has the wrong type."""


class ReadError(Error, OSError):
    """A file, a folder or the kernel's list of GPUs cannot be read."""
