# Prints as JSON the best time of up to ten runs within a second, with what `describe` makes of the answer.
report <- function(analyse, describe) {
  set.seed(1)
  times <- c()
  while (length(times) < 10 && sum(times) < 1) {
    sink(nullfile())
    start <- Sys.time()
    answer <- analyse()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
    sink()
  }
  cat(jsonlite::toJSON(c(list(seconds = min(times)), describe(answer)), auto_unbox = TRUE, digits = NA, na = "null"))
}
