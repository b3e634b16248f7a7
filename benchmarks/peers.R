# Times one analysis in bain or BFpack: Rscript peers.R TASK.json, as engine.py writes it. Prints JSON.
# Only the peer's own call is timed; fitting the linear model before it is not.
source("timing.R")
task <- jsonlite::fromJSON(commandArgs(TRUE)[1])
suppressMessages(library(task$peer, character.only = TRUE))
data <- read.csv(task$data)
data$cell <- factor(data$cell)
outcomes <- grep("^y", names(data), value = TRUE)
covariates <- grep("^x", names(data), value = TRUE)
left <- if (length(outcomes) > 1) sprintf("cbind(%s)", toString(outcomes)) else outcomes
right <- c(if (nlevels(data$cell) > 1) "0 + cell" else "1", covariates)
fit <- lm(as.formula(paste(left, "~", paste(right, collapse = " + "))), data)

analyse <- if (task$peer == "BFpack") {
  function() log(BF(fit, hypothesis = task$hypotheses, BF.type = "AFBF")$BFtu_confirmatory)
} else if (length(outcomes) == 1) {
  function() log(bain(fit, task$hypotheses)$fit$BF.u)
} else {
  # bain takes repeated measures as estimates, with a covariance matrix for each group.
  sizes <- as.vector(table(data$cell))
  estimates <- setNames(as.vector(t(coef(fit))), task$names)
  covariances <- lapply(sizes, function(n) crossprod(residuals(fit)) / fit$df.residual / n)
  function() {
    log(bain(estimates, task$hypotheses, n = sizes, Sigma = covariances,
             group_parameters = length(outcomes), joint_parameters = 0)$fit$BF.u)
  }
}

report(analyse, function(logs) list(log_bf_u = I(unname(logs))))
