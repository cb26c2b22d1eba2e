x ~ Normal(0, 1)
y = max(1,000, x)
#> model.mc:2:11: error: the number `000` starts with a zero
#>    2 | y = max(1,000, x)
#>      |           ^^^
#>   help: a comma separates values: write a thousand as `1000` or `1_000`, a decimal as `1.05`
