x ~ Normal(0, 1)
estimate P[x > 0, x < 1]
#> model.mc:2:10: error: `P` takes 1 argument, not 2
#>    2 | estimate P[x > 0, x < 1]
#>      |          ^^^^^^^^^^^^^^^
#>   help: join events with `and` or `or`; a decimal is written `1.5`
