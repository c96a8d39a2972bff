# Real data: Breast Cancer Wisconsin (Diagnostic), by W. Wolberg, O. Mangasarian, N. Street and W. Street (1993).
# UCI Machine Learning Repository, doi:10.24432/C5DW2B, CC BY 4.0; the copy that scikit-learn ships.
# data/make_examples.py adds the folds and the out-of-fold predictions.
title: Breast cancer diagnosis from cell nuclei
unit: [biopsy, biopsies]
file: data/breast_cancer.csv
truth: diagnosis
positive: malignant
fold: fold
models:
  - {name: Logistic regression, score: logistic}
  - {name: Random forest, score: forest}
features: [mean radius, mean texture, mean smoothness, mean concavity, mean symmetry, worst perimeter]
checklist: true
model_card:
  intended_use: An example of a report. These models are not for clinical use.
  evaluation_data: |
    Breast Cancer Wisconsin (Diagnostic), by W. Wolberg, O. Mangasarian, N. Street and W. Street (1993), from the
    [UCI Machine Learning Repository](https://doi.org/10.24432/C5DW2B) under CC BY 4.0. The predictions are added
    here: each comes from a model fitted to the other four of five folds.
  limitations:
    - There is no external validation.
    - The intervals treat out-of-fold predictions as independent, though the folds share training data.
