x ~ Normal(0, 1)
y = np.exp(x)
#> model.mc:2:5: error: there is no function `np.exp`
#>    2 | y = np.exp(x)
#>      |     ^^^^^^
#>   help: did you mean `exp`?
