# SPIEC-EASI and SPRING at their published settings, on the engines that those packages call.
# Prints one line per method: its name, CPU seconds and edges.
suppressMessages({ library(huge); library(pulsar); library(latentcor) })
counts <- as.matrix(read.csv(commandArgs(TRUE)[1], row.names = 1))

select_graph <- function(name, values, correlate, method, limit, ratio) {
  seconds <- system.time({
    whole <- correlate(values)
    largest <- max(abs(whole[upper.tri(whole)]))
    fit <- function(data, lambda) huge(correlate(data), lambda, method = method, verbose = FALSE)
    path <- pulsar(values, fit, list(lambda = getLamPath(largest, largest / 100, 15, log = TRUE)),
                   thresh = limit, subsample.ratio = ratio, rep.num = 20, seed = 1)
  })
  edges <- sum(path$est$path[[path$stars$opt.index]]) / 2
  cat(name, seconds[["user.self"]] + seconds[["sys.self"]], edges, "\n")
}

logs <- log(counts + 1)
select_graph("glasso", logs - rowMeans(logs), cor, "glasso", 0.05, NULL)

latent <- function(values) {
  types <- ifelse(colSums(values == 0) > 0, "tru", "con")
  suppressMessages(suppressWarnings(latentcor(values, types, nu = 0.01)))$R
}
select_graph("spring", counts, latent, "mb", 0.1, 0.8)
