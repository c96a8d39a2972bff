# A scorecard's validation: ranking power, stability, and calibration by grade.
sections: [summary, gates, notes, model_card, labels, groups, periods, centres, readers, methods,
           supplement, gains, roc, shift, runs, comparisons, slices, calibration, matrices, measures, coverage,
           thresholds, folds, features, provenance]
measures: [auc, gini, ks, observed_expected, calibration_slope, psi]
words: credit
explain: false
bands: none
operating_points: none
large_roc: false
share_grades: true
adverse: true
