x ~ Normal(0, 1)
estimate E[x] samples=1000
#> model.mc:2:22: error: unexpected `=`
#>    2 | estimate E[x] samples=1000
#>      |                      ^
#>   help: leave out the `=` after `samples`
