# Simulated data: no real mine or pillar. data/make_examples.py invents it and fits the models.
title: Which mine pillars are damaged? Three models on simulated data
unit: pillar
file: data/pillars.csv
truth: condition
positive: Damaged
id: pillar
models:
  - name: Random forest
    file: data/pillars_forest.csv   # in another order; joined on `id`
    score: p
    threshold: {sensitivity: 0.9}
    gates: [band >= Good, tpr.low >= 0.8]
  - name: Logistic regression
    score: p_logistic
  - name: Width-to-height rule
    score: width_to_height
    direction: lower
    threshold: 1.3
groups: [mine]
features: [width, height, depth, rock, joints, water]
prevalence: [5%]
notes: |
  **All data here are simulated.** The two fitted models learned from 6,000 other simulated pillars. Only the
  forest knows which are wet; the rule flags slender pillars and uses nothing else.
