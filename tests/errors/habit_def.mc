def f(x): return x
#> model.mc:1:1: error: a statement cannot start with `def`
#>    1 | def f(x): return x
#>      | ^^^
#>   help: a function is written `f(a, b) = a + b`
