n ~ Poisson(3)
for i in 1..n { a[n + 1 - i] = i }
#> model.mc:2:17: error: only a loop with constant bounds can fill an array backwards or in strides
#>    2 | for i in 1..n { a[n + 1 - i] = i }
#>      |                 ^^^^^^^^^^^^
#>   help: index it with `i`, and read it in the order that you need
