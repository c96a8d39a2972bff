models: [{name: m, counts: {tp: 2, fn: 1, fp: 1, tn: 2}}]
formats: [summary]
