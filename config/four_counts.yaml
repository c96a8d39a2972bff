# Invented counts, small enough to check by hand.
title: Six invented pillars, from four counts
unit: pillar
positive: Damaged
negative: Undamaged
models:
  - name: Inspection rule
    counts: {tp: 2, fn: 1, fp: 1, tn: 2}
