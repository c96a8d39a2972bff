# Simulated data: no real patient or hospital. data/make_examples.py invents it and fits the models.
title: Which patients deteriorate? Three models on four simulated cohorts
unit: patient
file: data/cohorts.csv
truth: deteriorated
id: patient
datasets: {cohort: [Development, Internal test, Temporal, External]}
time: {admitted: quarter}
threshold: {sensitivity: 0.9}
tune_on: Development   # fitted here once, and held on the other cohorts
models:
  - {name: Gradient boosting, score: p_boosting}
  - {name: Logistic regression, score: p_logistic}
  - {name: Bedside score, score: p_bedside}
groups: [sex]
features: [age, conditions, lactate]
notes: |
  **All data here are simulated.** The models learned from 8,000 other simulated patients of one hospital. The
  temporal cohort is that hospital's next year, and the external one is another hospital's, where lactate runs higher.
  Only gradient boosting uses requests for a senior review, which follow frailty at the first hospital and not at
  the second.
