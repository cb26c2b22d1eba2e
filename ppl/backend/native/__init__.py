"""Kernels as explicit vector code, compiled by LLVM for the processor at hand."""
