"""The sampling graph: formulas traced into nodes. Every other package builds on this one."""
