a = [[[1]]]
#> model.mc:1:6: error: lists nest at most two deep
#>    1 | a = [[[1]]]
#>      |      ^^^^^
#>   help: an array has one index, or two if it is a matrix
