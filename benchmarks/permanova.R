# Times adonis2 on a table of shares and its metadata, and prints the seconds and each term's F.
suppressMessages(library(vegan))
files <- commandArgs(TRUE)
shares <- read.csv(files[1], row.names = 1)
metadata <- read.csv(files[2], row.names = 1)
taken <- system.time(fit <- adonis2(
  vegdist(shares) ~ diagnosis + antibiotics + reads, metadata, by = "margin", permutations = 999
))
cat(taken[["elapsed"]], fit$F[1:3])
