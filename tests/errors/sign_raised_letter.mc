x ~ Normal(0, 1)
y = xⁿ
#> model.mc:2:6: error: unexpected character `ⁿ` (superscript latin small letter n)
#>    2 | y = xⁿ
#>      |      ^
#>   help: write a power with `^`, as in `x^n`
