file: scores.csv
truth: y
models: [{name: m, score: p}]
gates: [auc >= 0.5]
formats: [json, summary]
