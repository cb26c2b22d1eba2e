x ~ Normal(0, 1) truncate [0, 1]
#> model.mc:1:18: error: unexpected `truncate`
#>    1 | x ~ Normal(0, 1) truncate [0, 1]
#>      |                  ^^^^^^^^
#>   help: did you mean `truncated`?
