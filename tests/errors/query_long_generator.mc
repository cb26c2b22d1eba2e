x ~ Normal(0, 1)
estimate sum(E[x^i] for i in 1..5000)
#> model.mc:2:14: error: a generator of queries needs a short, constant range
#>    2 | estimate sum(E[x^i] for i in 1..5000)
#>      |              ^^^^^^
#>   help: move the sum inside the query: `E[sum(...)]`
