v ~ MultiNormal([0, 0], [[1, 0], [0, 1]]) truncated [0, 1]
#> model.mc:1:5: error: expected a distribution of one number
#>    1 | v ~ MultiNormal([0, 0], [[1, 0], [0, 1]]) truncated [0, 1]
#>      |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
#>   help: draw it with `~`, and work with its components
