# pROC's AUC intervals, Youden thresholds, paired tests and ROC figure. Usage: CSV FOLDER.
folder <- commandArgs(trailingOnly = TRUE)[2]
data <- read.csv(commandArgs(trailingOnly = TRUE)[1])
dir.create(folder, FALSE, TRUE)
fits <- Map(function(score) pROC::roc(data$y, score, levels = 0:1, direction = "<"), data[-1])
sink(file.path(folder, "results.txt"))
lapply(fits, function(fit) list(pROC::ci.auc(fit), pROC::coords(fit, "best")))
combn(fits, 2, function(two) pROC::roc.test(two[[1]], two[[2]]), simplify = FALSE)
sink()
svg(file.path(folder, "curves.svg"))
invisible(Map(function(fit, n) pROC::plot.roc(fit, add = n > 1, col = n), fits, seq_along(fits)))
graphics.off()
