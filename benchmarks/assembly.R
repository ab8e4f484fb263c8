# βNTI as it is usually computed with picante. Takes a folder and the number of shuffles.
# Writes each pair's βMNTD and βNTI there, and prints the CPU seconds.
suppressMessages(library(picante))
arguments <- commandArgs(TRUE)
setwd(arguments[1])
counts <- as.matrix(read.csv("counts.csv", row.names = 1))
tree <- read.tree("tree.nwk")
set.seed(1)

seconds <- system.time({
  distances <- cophenetic(tree)
  turnover <- function(distances) c(comdistnt(counts, distances, abundance.weighted = TRUE))
  observed <- turnover(distances)
  nulls <- replicate(as.integer(arguments[2]), turnover(taxaShuffle(distances)))
  nti <- (observed - rowMeans(nulls)) / apply(nulls, 1, sd)
})
write.csv(data.frame(beta_mntd = observed, beta_nti = nti), "picante.csv", row.names = FALSE)
cat(seconds[["user.self"]] + seconds[["sys.self"]])
