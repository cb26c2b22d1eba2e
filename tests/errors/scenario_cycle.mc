cap = 1; total = 2 * cap
scenario s { cap = total }
#> model.mc:1:22: error: `cap` would depend on itself, in the scenario `s`
#>    1 | cap = 1; total = 2 * cap
#>      |                      ^^^
#>   help: a replacement may read its own base value, but nothing computed from it
