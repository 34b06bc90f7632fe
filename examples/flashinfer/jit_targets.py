"""What FlashInfer checks before it compiles a kernel: do the release, the port and torch all agree?

It prints the start of the compiler's command line, or the reason why there is none:

    python jit_targets.py "gfx942,gfx950" --torch-hip 7.2.53211 --torch-targets "gfx90a;gfx942"
"""

from __future__ import annotations

import argparse
import shlex
import sys

import rocmkit

# The project's own policy, and the only table that it keeps.
PORTED = ["gfx942", "gfx950"]


class UnusableError(Exception):
    """Nothing can be compiled."""


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def compile_command(
    wanted: str, torch_hip: str | None, torch_targets: str | None, root: str | None = None
) -> list[str]:
    """The compiler, with the flags for the wanted targets that every party has."""
    install = rocmkit.install(root=root)
    if install is None or install.rocm is None or install.compiler is None:
        raise UnusableError("no ROCm with a compiler was found; set ROCM_PATH")
    if install.rocm.newer_than_known:
        warn(f"ROCm {install.rocm} is newer than rocmkit's tables")

    targets = rocmkit.targets(wanted, allow=PORTED, rocm=install.rocm, supported=True)
    for target, reason in targets.dropped.items():
        warn(f"dropped {target}: {reason}")
    for target, reason in targets.warnings.items():
        warn(f"kept {target}: {reason}")
    if not targets.kept:
        raise UnusableError("no target is left")

    if torch_targets is not None:
        missing = [target for target in targets.kept if not rocmkit.covers(torch_targets, target)]
        if missing:
            raise UnusableError(f"torch has no code for {', '.join(missing)}")

    # torch states HIP's version, which is not ROCm's: ROCm 10.0 ships HIP 7.15.
    if torch_hip is not None:
        releases = rocmkit.parse_version(torch_hip).releases
        if releases and set(releases).isdisjoint(install.rocm.releases):
            warn(f"torch is for ROCm {' or '.join(releases)}, and this is {install.rocm}")

    includes = [f"-I{folder}" for folder in install.include_dirs]
    return [install.compiler, *includes, *targets.flags]


def main() -> int:
    parser = argparse.ArgumentParser(description="Prints the command that compiles a kernel.")
    parser.add_argument("targets", help="the targets to compile for")
    parser.add_argument("--torch-hip", help="torch.version.hip")
    parser.add_argument("--torch-targets", help="the targets that torch was built for")
    parser.add_argument("--root", help="a folder to read in place of this machine")
    args = parser.parse_args()
    try:
        command = compile_command(args.targets, args.torch_hip, args.torch_targets, args.root)
    except (UnusableError, rocmkit.Error) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(shlex.join(command))
    return 0


if __name__ == "__main__":
    sys.exit(main())
