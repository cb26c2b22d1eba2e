y = sum([[1, 2], [3, 4]])
#> model.mc:1:5: error: the elements of the array are not numbers
#>    1 | y = sum([[1, 2], [3, 4]])
#>      |     ^^^^^^^^^^^^^^^^^^^^^
#>   help: take a matrix one row at a time: `sum(sum(m[i]) for i in 1..len(m))`
