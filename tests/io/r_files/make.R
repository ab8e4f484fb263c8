# Writes this folder's files, whose data is simulated. Run it here, with ape and Matrix installed.
# The classes have the slots of phyloseq's and SummarizedExperiment's, which need not be installed.
library(ape)
library(Matrix)
counts <- matrix((1:48 * 37L) %% 101L, 8, dimnames = list(paste0("S", 1:8), paste0("ASV", 1:6)))
samples <- data.frame(
  site = factor(c("Nîmes", "北京", NA, "Nîmes", "北京", "Nîmes", "北京", "Nîmes")),
  pH = c(6.5, NA, 7, 7.25, 5, 6, 6.1, 8), sick = 1:8 > 4, visit = 1:8,
  day = as.Date("2024-03-01") + 0:7, row.names = rownames(counts)
)
ranks <- cbind(Kingdom = "Bacteria", Phylum = rep(c("Alpha", "Beta"), 3), Genus = c(LETTERS[1:5], NA))
rownames(ranks) <- colnames(counts)
tree <- read.tree(text = "((ASV1:1,ASV2:2):0.5,((ASV3:1,ASV4:1):2,(ASV5:3,ASV6:1):1):0.25);")

setClass("otu_table", contains = "matrix", slots = c(taxa_are_rows = "logical"))
setClass("taxonomyTable", contains = "matrix")
setClass("sample_data", contains = "data.frame")
setClass("phyloseq", slots = c(otu_table = "ANY", tax_table = "ANY", sam_data = "ANY", phy_tree = "ANY", refseq = "ANY"))
study <- new("phyloseq",
  otu_table = new("otu_table", counts, taxa_are_rows = FALSE), tax_table = new("taxonomyTable", ranks[6:1, ]),
  sam_data = new("sample_data", samples[8:1, ]), phy_tree = reorder(tree, "postorder"),
  refseq = list(charToRaw("ACGT"), new("externalptr"))
)
saveRDS(study, "phyloseq.rds")

setClass("SimpleList", slots = c(listData = "list"))
setClass("SimpleAssays", slots = c(data = "ANY"))
setClass("DFrame", slots = c(rownames = "ANY", listData = "list"))
setClass("SummarizedExperiment", slots = c(assays = "ANY", colData = "ANY", NAMES = "ANY", elementMetadata = "ANY"))
assays <- list(shares = t(counts / rowSums(counts)), counts = as(unname(t(counts)) + 0, "CsparseMatrix"))
saveRDS(new("SummarizedExperiment",
  assays = new("SimpleAssays", data = new("SimpleList", listData = assays)), NAMES = colnames(counts),
  colData = new("DFrame", rownames = rownames(samples), listData = as.list(samples)),
  elementMetadata = new("DFrame", rownames = NULL, listData = as.list(as.data.frame(ranks)))
), "experiment.rds", compress = "xz")

helper <- compiler::cmpfun(function(x) stop("never run"))
model <- lm(pH ~ visit, samples)
save(counts, samples, ranks, tree, helper, model, file = "workspace.RData", compress = "bzip2")
saveRDS(model, "model.rds")
