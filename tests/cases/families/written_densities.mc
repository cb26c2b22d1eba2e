# Densities that cancel, overflow or hide their modes when computed as written.
planck ~ density planck^3 / (exp(planck) - 1) on [0, inf]
debye ~ density debye^4 * e^debye / (e^debye - 1)^2 on [0, inf]
c ~ density c^2 / (1 - cos(c)) on [0, 1]
bumps ~ density sum(exp(-(bumps - 1000 * k^2)^2 / 2) for k in 1..5) on [-inf, inf]
p ~ density prod(exp(-(p - k)^2 / 2) for k in 1..100) on [-inf, inf]
q ~ density pdf(Normal(0, 1), q) * pdf(Normal(100, 1), q) on [-inf, inf]
l ~ logdensity log(exp(-l^2 / 2) + exp(-(l - 100)^2 / 2)) on [-inf, inf]
m ~ density max(exp(-m), exp(-2 * m)) on [900, inf]
estimate a = E[planck] samples 1e5
estimate b = E[debye] samples 1e5
estimate ec = E[c] samples 1e4
estimate eb = E[bumps] samples 1e5
estimate sp = SD[p] samples 1e5
estimate eq = E[q - 49] samples 1e5
estimate el = E[l] samples 1e5
estimate em = E[m - 900] samples 1e5
#? a = 3.83222949613
#? b = 4.79028687016
#? ec = 0.507030036592
#? eb = 11000
#? sp = 0.1
#? eq = 1
#? el = 50
#? em = 1
