stock = 100
scenario lean { stok = 90 }
#> model.mc:2:17: error: the model has no `stok` to replace, in the scenario `lean`
#>    2 | scenario lean { stok = 90 }
#>      |                 ^^^^
#>   help: did you mean `stock`?
