"""One module per table or two, each with `run(effort)`."""
