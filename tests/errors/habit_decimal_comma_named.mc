x ~ Exponential(rate=1,5)
#> model.mc:1:24: error: an unnamed argument follows a named one
#>    1 | x ~ Exponential(rate=1,5)
#>      |                        ^
#>   help: name this one too, or move it forward; a decimal is written `1.5`
