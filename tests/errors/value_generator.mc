a = [i for i in 1..3]
#> model.mc:1:6: error: a generator is not a value
#>    1 | a = [i for i in 1..3]
#>      |      ^^^^^^^^^^^^^^^
#>   help: put it in `sum`, `prod`, `min`, `max` or `mean`
