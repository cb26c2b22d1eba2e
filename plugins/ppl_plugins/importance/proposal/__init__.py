"""The mixture that samples are drawn from: its components, and its form in a kernel."""
