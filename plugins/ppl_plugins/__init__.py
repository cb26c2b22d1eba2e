"""The built-in samplers and methods. Each is an entry point, like any third party's."""
