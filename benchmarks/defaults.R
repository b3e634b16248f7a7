# Times one analysis in BayesFactor: Rscript defaults.R TASK.json, as defaults.py writes it. Prints JSON.
source("timing.R")
task <- jsonlite::fromJSON(commandArgs(TRUE)[1])
suppressMessages(library(BayesFactor))
options(BFprogress = FALSE)
data <- if (!is.null(task$data)) read.csv(task$data, stringsAsFactors = TRUE)

from_t <- function(...) with(ttest.tstat(task$t, task$n[1], c(task$n, 0)[2], ...), c(bf, properror))
columns <- function(...) do.call(rbind, lapply(list(...), function(found) as.matrix(found@bayesFactor[, 1:2])))
analyse <- switch(task$call,
  t = function() rbind(from_t(), from_t(nullInterval = c(0, Inf)), from_t(nullInterval = c(-Inf, 0))),
  curve = function() t(sapply(task$scales, function(scale) from_t(rscale = scale))),
  correlation = function() {
    columns(correlationBF(data$x, data$y), correlationBF(data$x, data$y, nullInterval = c(0, 1)))
  },
  anova = function() columns(anovaBF(as.formula(task$formula), data, whichRandom = "id")),
  regression = function() columns(regressionBF(as.formula(task$formula), data))
)
report(analyse, function(found) list(log_bf = I(found[, 1]), errors = I(found[, 2]), names = I(as.character(rownames(found)))))
