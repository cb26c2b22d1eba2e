"""Two plugins for ppl: a sampler on plain arrays, and a family made of formulas."""
