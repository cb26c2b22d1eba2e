unit cost = 3
#> model.mc:1:1: error: a statement cannot start with `unit`
#>    1 | unit cost = 3
#>      | ^^^^
#>   help: a name has no spaces; write `name = value`, `name ~ Family(...)` or `estimate E[...]`
