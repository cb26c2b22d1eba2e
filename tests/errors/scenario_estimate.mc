x ~ Normal(0, 1)
scenario s { estimate E[x] }
#> model.mc:2:14: error: a scenario holds only `=` and `~` lines, and loops of them
#>    2 | scenario s { estimate E[x] }
#>      |              ^^^^^^^^^^^^^
#>   help: every result is given for it already, and the rest of the model stays as it is
