(x, y, z) ~ MultiNormal([0, 0], [[1, 0], [0, 1]])
#> model.mc:1:13: error: this draws 2 values, but there are 3 names
#>    1 | (x, y, z) ~ MultiNormal([0, 0], [[1, 0], [0, 1]])
#>      |             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
#>   help: match the names to the components, or draw each name in its own statement
