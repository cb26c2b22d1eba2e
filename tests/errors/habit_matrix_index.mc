m = [[1, 2], [3, 4]]; y = m[1, 2]
#> model.mc:1:27: error: an array takes one index
#>    1 | m = [[1, 2], [3, 4]]; y = m[1, 2]
#>      |                           ^^^^^^^
#>   help: read a matrix as `m[i][j]`
