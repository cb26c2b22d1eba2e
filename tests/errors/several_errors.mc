x ~ Normal(0, 1)
y = 2x
z = sqrtt(x)
w = y + z
for i in 1..3 { a[i] = q }
estimate E[w + sum(a)]
estimate E[x] confidence 95
#> model.mc:2:6: error: unexpected `x`
#>    2 | y = 2x
#>      |      ^
#>   help: write `*` to multiply
#> model.mc:3:5: error: there is no function `sqrtt`
#>    3 | z = sqrtt(x)
#>      |     ^^^^^
#>   help: did you mean `sqrt`?
#> model.mc:5:24: error: `q` is not defined
#>    5 | for i in 1..3 { a[i] = q }
#>      |                        ^
#>   help: define it before this line, with `q = ...` or `q ~ ...`
#> model.mc:7:26: error: `confidence` must lie between 0 and 1, but is 95
#>    7 | estimate E[x] confidence 95
#>      |                          ^^
#>   help: write `95%`
