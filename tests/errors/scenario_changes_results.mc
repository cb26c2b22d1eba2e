x ~ Normal(0, 1)
n = 2
for i in 1..n { estimate p[i] = P[x > i] }
scenario s { n = 3 }
#> model.mc:4:14: error: the scenario `s` changes which results there are
#>    4 | scenario s { n = 3 }
#>      |              ^^^^^
#>   help: the bounds of a loop that holds an `estimate` must stay as they are
