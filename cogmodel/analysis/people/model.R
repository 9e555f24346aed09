# Mixed logistic models of the answers in data.csv, with random intercepts for items and for
# participants or runs: one that compares the groups, and one of the factors in each group of people.
# Run it with `Rscript model.R`, or source it from this folder. With `--tables`, it also writes
# estimates.tsv and notes.tsv. The name of a group of simulated participants says "simulated".
if (!requireNamespace("lme4", quietly = TRUE)) {
  message('This needs lme4. Run install.packages("lme4").')
  if (!interactive()) quit(status = 3)
}
suppressPackageStartupMessages(library(lme4))

script <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
folder <- if (length(script)) dirname(script) else "."
read_text <- function(name) {
  read.csv(file.path(folder, name), colClasses = "character", na.strings = character(),
           check.names = FALSE, encoding = "UTF-8")
}
# The files have an apostrophe before text that a spreadsheet would run.
shown <- function(text) sub("^'([-=+@])", "\\1", text)

answers <- read_text("data.csv")
factors <- read_text("factors.csv")
trials <- data.frame(
  answer = as.integer(answers[[4]]),  # hierarchical or correct
  group = factor(answers$group, unique(answers$group)),  # The first group is the reference.
  item = answers$item
)
trials$agent <- paste(as.integer(trials$group), answers$participant)
if ("same_people" %in% names(answers)) {  # An ID in several groups is one person.
  person <- answers$unit == "participant"
  trials$agent[person] <- paste("person", answers$participant[person])
}

# The formulas call the factors f1, f2 and so on. `terms` has each coefficient's name in words.
terms <- c("(Intercept)" = "intercept")
add_terms <- function(variable, name, levels) {
  words <- paste0(name, " (", shown(levels[-1]), " - ", shown(levels[1]), ")")
  terms[paste0(variable, "_", seq_along(levels)[-1])] <<- words
}
coded <- function(cells, levels, centred) {
  variable <- factor(cells, levels)
  coding <- contr.treatment(length(levels)) - if (centred) 1 / length(levels) else 0
  colnames(coding) <- paste0("_", colnames(coding))
  contrasts(variable) <- coding
  variable
}

estimates <- "model\tterm\testimate\tse\tz\tp"
notes <- "model\tnote"
note <- function(model, text) {
  text <- trimws(gsub("\\s+", " ", text))
  cat("\nNote on the model of ", model, ": ", text, "\n", sep = "")
  notes <<- c(notes, paste(model, text, sep = "\t"))
}

# A failed fit gives NULL. Its error, like any warning, becomes a note.
fit <- function(name, fixed, data) {
  if (length(unique(data$answer)) < 2 || min(lengths(lapply(data[c("agent", "item")], unique))) < 2) {
    note(name, "Not estimable: it needs several participants and items, and answers that vary.")
    return(NULL)
  }
  formula <- as.formula(paste("answer ~", fixed, "+ (1 | agent) + (1 | item)"))
  keep <- function(restart) function(problem) {
    note(name, conditionMessage(problem))
    invokeRestart(restart)
  }
  tryCatch(
    withCallingHandlers({
      model <- glmer(formula, data, binomial, control = glmerControl(optimizer = "bobyqa"))
      list(model = model, summary = summary(model))
    }, warning = keep("muffleWarning"), message = keep("muffleMessage")),
    error = function(problem) {
      note(name, paste("Not estimable:", conditionMessage(problem)))
      NULL
    }
  )
}

report <- function(name, fixed, data, cells) {
  cat("\n==== The model of", name, "====\n")
  fitted <- fit(name, fixed, data)
  if (is.null(fitted)) return(invisible(NULL))
  table <- coef(fitted$summary)
  words <- sapply(strsplit(rownames(table), ":"), function(parts) paste(terms[parts], collapse = " * "))
  estimates <<- c(estimates, paste(name, words, apply(table, 1, paste, collapse = "\t"), sep = "\t"))
  rownames(fitted$summary$coefficients) <- words
  print(fitted$summary, correlation = FALSE)
  if (any(tapply(data$answer, cells, mean) %in% c(0, 1))) {
    note(name, paste("A group or condition is at 0% or 100%, so the estimates and Wald tests",
                     "that involve it mean nothing."))
  }
  invisible(fitted$model)
}

cat("Share of", names(answers)[4], "answers:\n")
print(round(tapply(trials$answer, trials$group, mean), 3))

groups <- levels(trials$group)
if (length(groups) > 1) {
  trials$g <- coded(trials$group, groups, centred = FALSE)
  add_terms("g", "group", groups)
  model <- report("all groups", "g", trials, trials["g"])
  without_group <- if (!is.null(model)) fit("no difference between groups", "1", trials)$model
  if (!is.null(without_group)) print(anova(without_group, model))
} else if (nrow(factors) == 0) {
  report("all answers", "1", trials, trials["group"])
}

variables <- character()
for (column in unique(factors$column)) {
  own <- factors[factors$column == column, ]
  if (nrow(own) < 2) next
  variable <- paste0("f", length(variables) + 1)
  trials[[variable]] <- coded(answers[[column]], own$level, centred = TRUE)
  add_terms(variable, shown(own$factor[1]), own$level)
  variables <- c(variables, variable)
}
if (length(variables)) {
  for (group in unique(answers$group[answers$unit == "participant"])) {
    own <- na.omit(trials[trials$group == group, ])
    report(shown(group), paste(variables, collapse = " * "), own, own[variables])
  }
}

if ("--tables" %in% commandArgs()) {
  writeLines(estimates, file.path(folder, "estimates.tsv"), useBytes = TRUE)
  writeLines(notes, file.path(folder, "notes.tsv"), useBytes = TRUE)
}
