"""The three kinds of query: what each tracks in a run, and the result that it makes of that."""
