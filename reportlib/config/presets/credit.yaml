# A scorecard's validation: ranking power, stability, and calibration by grade.
sections: [summary, gates, notes, model_card, labels, gains, roc, shift, periods, runs, comparisons, groups, slices,
           calibration, matrices, measures, coverage, thresholds, folds, features, methods, provenance]
measures: [auc, gini, ks, observed_expected, psi]
words: credit
explain: false
bands: none
operating_points: none
large_roc: false
share_grades: true
adverse: true
