# A hoist that fails if its hook, its rope or its brake does, all under one load in kN.
# Shows a rare event with several causes, and each cause's share of it.

load ~ Normal(100, 12)
hook ~ Normal(200, 15)
rope ~ Normal(225, 22)
brake ~ Normal(180, 10)

estimate failure = P[min(hook, rope, brake) < load] within 1%
