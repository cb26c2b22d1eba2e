x ~ Normal(0, 1)
y = if x + 1 = 2 then 1 else 0
#> model.mc:2:14: error: unexpected `=`
#>    2 | y = if x + 1 = 2 then 1 else 0
#>      |              ^
#>   help: to compare two values, write `==`; separate statements with `;` or a new line
