x ~ Normal(0, 1)
estimate CVaR[x, 0.05, tail="left"]
#> model.mc:2:29: error: there are two tails
#>    2 | estimate CVaR[x, 0.05, tail="left"]
#>      |                             ^^^^^^
#>   help: write "lower" or "upper", in quotes
