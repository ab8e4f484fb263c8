# Writes a small simulated study, and what picante and vegan make of it. Run it in this folder.
suppressMessages(library(picante))
set.seed(1)
tree <- di2multi(rtree(24), 0.15)
tree$edge.length <- round(tree$edge.length, 3)
counts <- matrix(rnbinom(12 * 24, mu = 30, size = 0.6) * rbinom(12 * 24, 1, 0.5), 12, 24,
                 dimnames = list(paste0("s", 1:12), sort(tree$tip.label)))
metadata <- data.frame(pH = round(rnorm(12, 6), 2), salt = round(rlnorm(12), 2),
                       bed = rep(c("a", "b", "c"), 4), row.names = rownames(counts))
write.tree(tree, "tree.nwk")
write.csv(counts, "counts.csv")
write.csv(metadata, "metadata.csv")

distances <- cophenetic(tree)
observed <- c(comdistnt(counts, distances, abundance.weighted = TRUE))
nulls <- replicate(2000, c(comdistnt(counts, taxaShuffle(distances), abundance.weighted = TRUE)))
write.csv(data.frame(beta_mntd = observed,
                     beta_nti = round((observed - rowMeans(nulls)) / apply(nulls, 1, sd), 3)),
          "picante.csv", row.names = FALSE)

bray <- vegdist(decostand(counts, "total"))
model <- dbrda(bray ~ pH + salt + Condition(bed), metadata)
chemistry <- dist(scale(metadata[1:2]))
beds <- dist(model.matrix(~ bed - 1, metadata))
values <- c(
  r2 = RsquareAdj(model)$r.squared,
  adjusted_r2 = RsquareAdj(model)$adj.r.squared,
  axis = unname(model$CCA$eig[1:2]) / model$tot.chi,
  score = abs(unname(model$CCA$wa[1, 1:2])) * sqrt(unname(model$CCA$eig[1:2])),
  slope = abs(unname(model$CCA$biplot[, 2] / model$CCA$biplot[, 1])),
  partial_r = mantel.partial(bray, chemistry, beds, permutations = 0)$statistic
)
write.csv(data.frame(value = values), "vegan.csv")
