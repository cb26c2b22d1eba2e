y = 1 +
  2
#> model.mc:1:7: error: the statement is unfinished after `+`
#>    1 | y = 1 +
#>      |       ^
#>   help: finish it on this line; to spread a formula over several lines, put it in `( )`
#> model.mc:2:3: error: this value is not used for anything
#>    2 |   2
#>      |   ^
#>   help: write `name = value`, `name ~ Family(...)` or `estimate E[...]`
