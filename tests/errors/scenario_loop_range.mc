for i in 1..3 { a[i] = i }
scenario longer { for i in 1..5 { a[i] = 0 } }
#> model.mc:2:35: error: the model has no `a[i]` to replace, in the scenario `longer`
#>    2 | scenario longer { for i in 1..5 { a[i] = 0 } }
#>      |                                   ^^^^
#>   help: a scenario's loop has the range of the model's loop, or a constant part of it
