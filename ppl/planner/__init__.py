"""Plugins, and the choice among them of each variable's sampler and each query's methods."""
