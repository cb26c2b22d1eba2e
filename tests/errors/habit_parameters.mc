a ~ LogNormal(meanlog=0, sdlog=1)
b ~ LogNormal(median=1, ef=3)
c ~ Normal(mu=0, sigma=1)
d ~ Exponential(scale=2)
g ~ Gamma(alpha=2, theta=3)
h ~ Rectangular(0, 1)
#> model.mc:1:5: error: LogNormal has no parameter `meanlog`
#>    1 | a ~ LogNormal(meanlog=0, sdlog=1)
#>      |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
#>   help: write LogNormal(mu=…, sigma=…): they are of the logarithm
#> model.mc:2:5: error: LogNormal has no parameter `median`
#>    2 | b ~ LogNormal(median=1, ef=3)
#>      |     ^^^^^^^^^^^^^^^^^^^^^^^^^
#>   help: write LogNormal(p50=median, p95=median * error_factor)
#> model.mc:3:5: error: Normal has no parameter `mu`
#>    3 | c ~ Normal(mu=0, sigma=1)
#>      |     ^^^^^^^^^^^^^^^^^^^^^
#>   help: write Normal(mean, sd) or Normal(p10=…, p90=…)
#> model.mc:4:5: error: Exponential has no parameter `scale`
#>    4 | d ~ Exponential(scale=2)
#>      |     ^^^^^^^^^^^^^^^^^^^^
#>   help: write Exponential(mean=…): the scale is the mean
#> model.mc:5:5: error: Gamma has no parameter `alpha`
#>    5 | g ~ Gamma(alpha=2, theta=3)
#>      |     ^^^^^^^^^^^^^^^^^^^^^^^
#>   help: write Gamma(shape, rate) or Gamma(shape=…, scale=…) or Gamma(mean=…, sd=…) or Gamma(p10=…, p90=…)
#> model.mc:6:5: error: there is no distribution `Rectangular`
#>    6 | h ~ Rectangular(0, 1)
#>      |     ^^^^^^^^^^^
#>   help: write `Uniform(low, high)`
