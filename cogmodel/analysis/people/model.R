# A mixed logistic model of hierarchical answers, with random intercepts for items and for
# participants or runs. Run it with `Rscript model.R`, or source it from this folder.
# A group whose name says "simulated" holds simulated participants.
library(lme4)

script <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
folder <- if (length(script)) dirname(script) else "."
trials <- read.csv(file.path(folder, "data.csv"), colClasses = "character",
                   na.strings = character(), encoding = "UTF-8")
trials$hierarchical <- as.integer(trials$hierarchical)
trials$group <- factor(trials$group, unique(trials$group))  # The first group is the reference.
trials$agent <- paste(as.integer(trials$group), trials$participant)

shares <- tapply(trials$hierarchical, trials$group, mean)
cat("Share of hierarchical answers:\n")
print(round(shares, 3))

fit <- function(formula) {
  glmer(formula, trials, binomial, control = glmerControl(optimizer = "bobyqa"))
}

if (all(shares %in% c(0, 1)) || min(lengths(lapply(trials[c("agent", "item")], unique))) < 2) {
  cat("\nNot estimable: the model needs several agents and items, and answers that vary.\n")
} else {
  model <- without_group <- fit(hierarchical ~ 1 + (1 | agent) + (1 | item))
  if (nlevels(trials$group) > 1) {
    model <- fit(hierarchical ~ group + (1 | agent) + (1 | item))
    print(anova(without_group, model))
  }
  print(summary(model), correlation = FALSE)
  if (any(shares %in% c(0, 1))) {
    cat("\nA group is at 0% or 100%, so its estimate and Wald test mean nothing.",
        "Use the likelihood-ratio test above, or the report's permutation test.\n")
  }
}
