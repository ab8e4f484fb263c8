# Writes lmer_results.csv from lmer_study.csv, which is simulated. Run it in this folder.
library(lmerTest)
study <- read.csv("lmer_study.csv", stringsAsFactors = TRUE)
fit <- lmer(y ~ arm + phase + dose + (1 | person), study)
tests <- anova(fit)[, c("F value", "NumDF", "DenDF", "Pr(>F)")]
one <- contest1D(fit, c(0, -1, 1, 0, 0), confint = TRUE)
write.csv(
  data.frame(
    row = c(rownames(tests), "c - b"),
    f = c(tests[[1]], one[["t value"]]^2), df = c(tests[[3]], one$df),
    p = c(tests[[4]], one[["Pr(>|t|)"]]), low = c(NA, NA, NA, one$lower)
  ),
  "lmer_results.csv", row.names = FALSE
)
