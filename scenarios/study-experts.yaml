# How do an expert's price and delay decide the recovery after two straps twist?
scenario: turned-node

set:
  duration: 4 d
  timeline.0.at: 1 h # before any learning, so that every design has the same accuracy to get back to
  learning.budget: {cost_per_day: 300} # so a dearer expert answers fewer queries

vary:
  learning.experts.clinician.cost: [5, 20]

together: # these move in lockstep
  learning.experts.clinician.latency.median: [5 min, 30 min, 2 h]
  learning.experts.clinician.latency.p95: [20 min, 2 h, 8 h]

replications: 8

figures: [qos, changes.0.unrecovered_s, queries.cost, changes.0.recovered, changes.0.accuracy_final]
pareto: [qos, queries.cost]
