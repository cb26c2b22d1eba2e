"""From a run's totals to one statistic's interval, or to the reason why it has none."""
