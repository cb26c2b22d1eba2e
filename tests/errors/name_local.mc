for i in 1..3 { z ~ Normal(0, 1) }
estimate E[z]
#> model.mc:2:12: error: `z` is not defined
#>    2 | estimate E[z]
#>      |            ^
#>   help: `z` on line 1 is local to one pass of its loop; keep it as `z[i]`
