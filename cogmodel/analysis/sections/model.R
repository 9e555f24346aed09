# Mixed models of the fourth column of data.csv: one that compares the groups, and one of the factors
# in each group of people. family.txt says if they are logistic, linear, or linear in the logarithm.
#
# Each starts with random intercepts for items and for participants or runs, and with every random
# slope that the design allows, without correlations (Barr et al., 2013). If the fit is singular, the
# slopes without variance go. If it fails, the slope with the least variance goes. Then it is refitted.
#
# Run it with `Rscript model.R`, or source it from this folder. With `--tables`, it also writes
# estimates.tsv, random.tsv and notes.tsv. A group of simulated participants has that in its name.
if (!requireNamespace("lme4", quietly = TRUE)) {
  message('This needs lme4. Run install.packages("lme4").')
  if (!interactive()) quit(status = 3)
}
suppressPackageStartupMessages(library(lme4))

NO_VARIANCE <- 1e-4  # The SD below which lme4 calls a fit singular.
UNITS <- c("participant", "item")

# ---- The data ----

script <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
folder <- if (length(script)) dirname(script) else "."
for_report <- "--tables" %in% commandArgs()
read_text <- function(name) {
  read.csv(file.path(folder, name), colClasses = "character", na.strings = character(),
           check.names = FALSE, encoding = "UTF-8")
}
# The files have an apostrophe before text that a spreadsheet would run.
shown <- function(text) sub("^'([-=+@])", "\\1", text)

answers <- read_text("data.csv")
factors <- read_text("factors.csv")
family <- readLines(file.path(folder, "family.txt"))
binary <- family == "binomial"
groups <- factor(answers$group, unique(answers$group))  # The first group is the reference.
trials <- data.frame(
  answer = (if (family == "lognormal") log else identity)(as.numeric(answers[[4]])),
  participant = paste(as.integer(groups), answers$participant),
  item = answers$item
)
if ("same_people" %in% names(answers)) {  # An ID in several groups is one person.
  person <- answers$unit == "participant"
  trials$participant[person] <- paste("person", answers$participant[person])
}

# ---- What is written down ----

tables <- list(
  estimates = "model\tterm\testimate\tse\tz\tp",
  random = "model\tunit\tterm\tsd\tdropped",
  notes = "model\tnote"
)
record <- function(table, ...) tables[[table]] <<- c(tables[[table]], paste(..., sep = "\t"))
note <- function(model, text) {
  text <- trimws(gsub("\\s+", " ", text))
  cat("\nNote on the model of ", model, ": ", text, "\n", sep = "")
  record("notes", model, text)
}

# ---- The terms of a model ----

# The predictors are a named list of factors. Each level but the first gets a column, as does each
# product of columns. The formulas call them x1, x2 and so on, and `words` has their names.
design_of <- function(predictors, crossed) {
  variables <- paste0("f", seq_along(predictors))
  words <- character()
  codings <- list()
  for (i in seq_along(predictors)) {
    levels <- levels(predictors[[i]])
    codings[[variables[i]]] <- contr.treatment(length(levels)) - 1 / length(levels)
    words[paste0(variables[i], seq_along(levels)[-1])] <-
      paste0(names(predictors)[i], " (", shown(levels[-1]), " - ", shown(levels[1]), ")")
  }
  cells <- setNames(as.data.frame(unname(predictors)), variables)
  fixed <- terms(reformulate(paste(variables, collapse = if (crossed) " * " else " + ")))
  matrix <- model.matrix(fixed, cells, contrasts.arg = codings)
  parts <- strsplit(colnames(matrix)[-1], ":")
  names <- paste0("x", seq_along(parts))
  list(
    columns = setNames(as.data.frame(matrix[, -1, drop = FALSE]), names),
    words = setNames(sapply(parts, function(part) paste(words[part], collapse = " * ")), names),
    factors = setNames(strsplit(labels(fixed), ":")[attr(matrix, "assign")[-1]], names),
    cells = cells
  )
}

# A column can have a slope if several participants (or items) show its effect by themselves, apart
# from the simpler effects of its factors, and with more than one answer in a condition.
allows_slope <- function(design, column, units) {
  own <- design$factors[[column]]
  simpler <- sapply(design$factors, function(other) all(other %in% own) && length(other) < length(own))
  without <- cbind(1, as.matrix(design$columns[simpler]))
  with <- cbind(without, design$columns[[column]])
  cell <- interaction(design$cells[own])
  shows <- sapply(split(seq_along(units), units), function(rows) {
    qr(with[rows, , drop = FALSE])$rank > qr(without[rows, , drop = FALSE])$rank &&
      anyDuplicated(cell[rows]) > 0
  })
  sum(shows) > 1
}

# A row for each random effect. An intercept is the column "1".
random_effects <- function(design, data) {
  random <- expand.grid(column = c("1", names(design$columns)), unit = UNITS, stringsAsFactors = FALSE)
  allowed <- function(column, unit) column == "1" || allows_slope(design, column, data[[unit]])
  random <- random[mapply(allowed, random$column, random$unit), ]
  data.frame(random, sd = NA_real_, dropped = "")
}

# ---- Fitting ----

# Gives the `model`, which is NULL after an error, and lme4's `problems`.
fit <- function(fixed, random, data) {
  random <- random[random$dropped == "", ]
  slopes <- ifelse(random$column == "1", "1", paste("0 +", random$column))
  formula <- reformulate(c("1", fixed, paste0("(", slopes, " | ", random$unit, ")")), "answer")
  control <- (if (binary) glmerControl else lmerControl)(
    optimizer = "bobyqa", optCtrl = list(maxfun = 1e5),
    check.conv.singular = "ignore", check.rankX = "stop.deficient"
  )
  problems <- character()
  keep <- function(problem) problems <<- c(problems, conditionMessage(problem))
  model <- tryCatch(
    withCallingHandlers({
      model <- if (binary) glmer(formula, data, binomial, control = control)
               else lmer(formula, data, control = control)
      vcov(model)  # It warns if the standard errors are in doubt.
      model
    }, warning = function(problem) {
      keep(problem)
      invokeRestart("muffleWarning")
    }),
    error = function(problem) {
      keep(problem)
      NULL
    }
  )
  list(model = model, problems = problems)
}

# The SD of each random effect, or NA where the model lacks it.
deviations <- function(model, random) {
  if (is.null(model)) return(rep(NA_real_, nrow(random)))
  column <- ifelse(random$column == "1", "(Intercept)", random$column)
  unname(getME(model, "theta")[paste(random$unit, column, sep = ".")]) * sigma(model)
}

# Why each random effect is dropped after a fit, or "" if it stays. Intercepts always stay.
simplified <- function(random, failed) {
  slopes <- which(random$column != "1" & random$dropped == "")
  flat <- slopes[which(random$sd[slopes] < NO_VARIANCE)]
  if (length(flat)) return(replace(random$dropped, flat, "singular"))
  if (!failed || !length(slopes)) return(random$dropped)
  # A fit that ends in an error has no variances. The highest interaction goes first then.
  weakest <- order(random$sd[slopes], -as.integer(sub("x", "", random$column[slopes])))[1]
  replace(random$dropped, slopes[weakest], "failed")
}

fit_and_simplify <- function(fixed, random, data) {
  repeat {
    fitted <- fit(fixed, random, data)
    random$sd <- deviations(fitted$model, random)
    dropped <- simplified(random, failed = length(fitted$problems) > 0)
    if (identical(dropped, random$dropped)) return(c(fitted, list(random = random)))
    random$dropped <- dropped
  }
}

# ---- One model, from its rows to its tables ----

report <- function(name, data, predictors = list(), against_none = FALSE) {
  cat("\n==== The model of", name, "====\n")
  if (min(lengths(lapply(data[UNITS], unique))) < 2) {
    return(note(name, "Not estimable: it needs several participants and items."))
  }
  shares <- if (length(predictors)) tapply(data$answer, predictors, mean) else mean(data$answer)
  if (binary && any(shares %in% c(0, 1))) {
    return(note(name, "Not estimable: a condition is at 0% or 100%, which has no log odds."))
  }
  if (anyNA(shares)) {
    note(name, "Some combinations of the factors' levels have no answers, so it has no interactions.")
  }
  design <- NULL
  if (length(predictors)) {
    design <- design_of(predictors, crossed = !anyNA(shares))
    data <- cbind(data, design$columns)
  }
  words <- c("(Intercept)" = "intercept", "1" = "intercept", design$words)

  fitted <- fit_and_simplify(names(design$columns), random_effects(design, data), data)
  if (is.null(fitted$model)) return(note(name, paste("Not estimable:", tail(fitted$problems, 1))))
  summary <- suppressWarnings(summary(fitted$model))
  random <- fitted$random
  if (!binary) {  # lmer gives no p, so its t is taken as z.
    summary$coefficients <- cbind(coef(summary), "Pr(>|z|)" = 2 * pnorm(-abs(coef(summary)[, 3])))
  }
  rownames(summary$coefficients) <- words[rownames(coef(summary))]
  record("estimates", name, rownames(coef(summary)), apply(coef(summary), 1, paste, collapse = "\t"))
  record("random", name, random$unit, words[random$column], random$sd, random$dropped)

  cat(sprintf("%s is %s\n", names(design$words), design$words), sep = "")
  gone <- random[random$dropped != "", ]
  cat(sprintf("Dropped (%s fit): the slope of %s by %s\n", gone$dropped, gone$column, gone$unit), sep = "")
  print(summary, correlation = FALSE)
  for (problem in fitted$problems) note(name, problem)
  if (against_none) {
    none <- fit(character(), random, data)
    if (!length(none$problems)) print(anova(none$model, fitted$model))
  }
}

# ---- The models ----

# `at` names these rows, if the data are tested at several places, such as the words of a sentence.
report_all <- function(answers, trials, groups, at) {
  named <- function(model) if (nzchar(at)) paste0(model, ", ", at) else model
  shares <- tapply(trials$answer, groups, mean)
  cat("Mean of", names(answers)[4], "as it is modelled:\n")
  print(round(shares, 3))

  if ("different_items" %in% names(answers)) {
    note(named("all groups"), "Not estimable: some groups share no item, so a difference may be the items'.")
  } else if (nlevels(groups) > 1) {
    constant <- names(shares)[binary & shares %in% c(0, 1)]
    for (group in constant) {
      note(named("all groups"), paste(shown(group), "is left out: it is at 0% or 100%, which has no log odds."))
    }
    rows <- !groups %in% constant
    if (nlevels(groups) - length(constant) > 1) {
      report(named("all groups"), trials[rows, ], list(group = droplevels(groups[rows])), against_none = !for_report)
    } else {
      note(named("all groups"), "Not estimable: it needs two groups whose answers vary.")
    }
  } else if (nrow(factors) == 0) {
    report(named("all answers"), trials)
  }

  predictors <- list()
  for (column in unique(factors$column)) {
    own <- factors[factors$column == column, ]
    if (nrow(own) > 1) predictors[[shown(own$factor[1])]] <- factor(answers[[column]], own$level)
  }
  if (length(predictors)) {
    labelled <- Reduce(`&`, lapply(predictors, Negate(is.na)))
    for (group in unique(answers$group[answers$unit == "participant"])) {
      rows <- labelled & groups == group
      # A group may lack some levels, so those go before the others are coded.
      own <- lapply(predictors, function(levels) droplevels(levels[rows]))
      report(named(shown(group)), trials[rows, ], Filter(function(levels) nlevels(levels) > 1, own))
    }
  }
}

places <- if (is.null(answers$tested_at)) rep("", nrow(answers)) else answers$tested_at
for (at in unique(places)) {
  here <- places == at
  report_all(answers[here, ], trials[here, ], droplevels(groups[here]), at)
}

if (for_report) {
  for (name in names(tables)) {
    writeLines(tables[[name]], file.path(folder, paste0(name, ".tsv")), useBytes = TRUE)
  }
}
