# How long customers wait at one counter that opens empty and is busy 80% of the time.
# Shows Lindley's recurrence, and a faster server tried on the same arrivals.

customers = 60
arrival_gap = 5; service_time = 4    # means, in minutes

wait[1] = 0
for k in 2..customers {
  gap ~ Exponential(mean=arrival_gap)
  service ~ Exponential(mean=service_time)
  wait[k] = max(wait[k-1] + service - gap, 0)
}

scenario faster { service_time = 3.5 }

estimate average_wait = E[mean(wait)] within 1%
estimate last_waits_long = P[last(wait) > 15] within 1%
