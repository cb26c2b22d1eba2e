"""From IR text to machine code. No other module touches llvmlite."""

from __future__ import annotations

import functools
import itertools
import os
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import llvmlite.binding as llvm

VERSION = repr(llvm.llvm_version_info)

# What PPL_CPU may name, and the features that mark it.
_LIMITED = {"x86-64": ["sse2"], "haswell": ["avx2", "aes"]}
_serial = itertools.count()


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str
    features: str

    @functools.cached_property
    def mask_registers(self) -> bool:
        return "+avx512f" in self.features

    @functools.cached_property
    def lanes(self) -> int:
        """Four registers' worth: enough independent work to hide the latency of arithmetic."""
        return 32 if self.mask_registers else 16 if "+avx2" in self.features else 8

    @functools.cached_property
    def aes_lanes(self) -> int:
        """How many lanes one AES instruction takes, or 0 if there is none."""
        if "+vaes" in self.features:
            return 8 if self.mask_registers else 4
        return 2 if "+aes" in self.features or self.cpu.startswith("apple") else 0


class Code(NamedTuple):
    """A function's address, which is valid for as long as `owner` lives."""

    address: int
    owner: Any


def current_target() -> Target:
    return _target(os.environ.get("PPL_CPU", ""))


@functools.cache
def _target(cpu: str) -> Target:
    triple, features = llvm.get_process_triple(), llvm.get_host_cpu_features()
    if not cpu:
        return Target(triple, llvm.get_host_cpu_name(), features.flatten())
    usable = [name for name, needed in _LIMITED.items() if all(map(features.get, needed))]
    if cpu not in usable:
        raise ValueError(f"PPL_CPU is {cpu!r}, but on this processor it can be only: {usable}")
    return Target(triple, cpu, ",".join(f"+{feature}" for feature in _LIMITED[cpu]))


@functools.cache
def _machine(target: Target) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(target.triple).create_target_machine(
        target.cpu, target.features, opt=1, reloc="pic", codemodel="small"
    )


@functools.cache
def _linker() -> Any:
    return llvm.create_lljit_compiler(use_jit_link=sys.platform != "win32")


def object_code(text: str, target: Target) -> bytes:
    """The IR is already what we want, so only the code generator runs, not the optimiser."""
    module = llvm.parse_assembly(f'target triple = "{target.triple}"\n{text}')
    module.verify()
    return bytes(_machine(target).emit_object(module))


def link(
    objects: Collection[bytes], exports: Collection[str], imports: Mapping[str, int]
) -> dict[str, Code]:
    """The objects may call each other, `imports`, given by address, and the C library."""
    library = llvm.JITLibraryBuilder()
    for code in objects:
        library.add_object_img(code)
    for symbol, address in imports.items():
        library.import_symbol(symbol, address)
    for symbol in exports:
        library.export_symbol(symbol)
    owner = library.add_current_process().link(_linker(), str(next(_serial)))
    return {symbol: Code(owner[symbol], owner) for symbol in exports}
