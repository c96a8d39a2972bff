# Simulated data: no real borehole. data/make_examples.py invents it and fits the models.
title: Four rock types from simulated well logs
unit: sample
file: data/rock_types.csv
truth: rock
cluster: borehole   # samples from one borehole are not independent
models:
  - name: Discriminant analysis
    scores: {Coal: lda_coal, Limestone: lda_limestone, Sandstone: lda_sandstone, Shale: lda_shale}
  - name: Naive Bayes
    scores: {Coal: bayes_coal, Limestone: bayes_limestone, Sandstone: bayes_sandstone, Shale: bayes_shale}
groups: [basin]
gates: [auc >= 0.8]
