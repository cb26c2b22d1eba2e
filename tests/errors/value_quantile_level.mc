y = quantile(Normal(0, 1), 95)
#> model.mc:1:5: error: a quantile's level must lie from 0 to 1, but is 95
#>    1 | y = quantile(Normal(0, 1), 95)
#>      |     ^^^^^^^^^^^^^^^^^^^^^^^^^^
#>   help: write 95% as `0.95` or `95%`
