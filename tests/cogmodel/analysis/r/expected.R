# Writes scores.csv and expected.csv, the independent answers for test_against_r.py.
# Run it in this folder: Rscript expected.R
set.seed(1)
sizes <- c(a = 7, b = 19, c = 12, d = 3)
scores <- data.frame(group = rep(names(sizes), sizes))
scores$score <- round(rnorm(nrow(scores), rep(c(60, 52, 40, 55), sizes), rep(c(4, 12, 8, 6), sizes)), 2)
write.csv(scores, "scores.csv", row.names = FALSE, quote = FALSE)
by <- split(scores$score, scores$group)

fit <- aov(score ~ group, scores)
table <- anova(fit)
welch <- oneway.test(score ~ group, scores)
values <- c(
  anova.F = table$F[1], anova.p = table$P[1], anova.eta_squared = table$Sum[1] / sum(table$Sum),
  welch.F = unname(welch$statistic), welch.df_within = unname(welch$parameter[2]), welch.p = welch$p.value
)

tukey <- TukeyHSD(fit)$group
# qtukey() is accurate to four decimals only, so the critical value is solved for.
critical <- uniroot(function(q) ptukey(q, 4, fit$df.residual) - 0.95, c(1, 10), tol = 1e-12)$root
for (pair in combn(names(sizes), 2, simplify = FALSE)) {
  x <- by[[pair[1]]]
  y <- by[[pair[2]]]
  row <- tukey[paste(rev(pair), collapse = "-"), ]
  t <- t.test(x, y)
  one_sided <- c(t.test(x, y, "greater", mu = -10)$p.value, t.test(x, y, "less", mu = 10)$p.value)
  d <- t.test(x, y, var.equal = TRUE)$statistic * sqrt(1 / length(x) + 1 / length(y))
  found <- c(
    difference = -row[["diff"]],
    low = -row[["diff"]] - critical * sqrt(table$Mean[2] / 2 * (1 / length(x) + 1 / length(y))),
    p = row[["p adj"]],
    games_howell_p = ptukey(sqrt(2) * abs(t$statistic[[1]]), 4, t$parameter[[1]], lower.tail = FALSE),
    hedges_g = d[[1]] * (1 - 3 / (4 * (length(x) + length(y)) - 9)),
    equivalence_p = max(one_sided)
  )
  values <- c(values, setNames(found, paste0(pair[1], pair[2], ".", names(found))))
}

both <- c(by$a, by$d)
every_t <- combn(length(both), 3, function(i) abs(t.test(both[i], both[-i])$statistic))
values <- c(
  values,
  ad.permutation_p = mean(every_t >= abs(t.test(by$a, by$d)$statistic) - 1e-9),
  holm = setNames(p.adjust(c(0.04, NA, 0.01, 0.03, 0.6), "holm"), 0:4)[-2],
  b.low = t.test(by$b)$conf.int[1],
  exact.low = 100 * binom.test(17, 20)$conf.int[1], exact.high = 100 * binom.test(17, 20)$conf.int[2]
)
write.csv(data.frame(name = names(values), value = values), "expected.csv", row.names = FALSE, quote = FALSE)
