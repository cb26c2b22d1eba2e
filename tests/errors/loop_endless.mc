for i in 1..inf { a[i] = i }
#> model.mc:1:10: error: this range never ends
#>    1 | for i in 1..inf { a[i] = i }
#>      |          ^^^^^^
#>   help: only a loop with `until` may run to `inf`: `for k in 1..inf { ... } until ...`
