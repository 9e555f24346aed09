# The power of three designs, simulated in base R alone. Prints a line for each effect.
set.seed(1)
studies <- 1500
by <- function(y, unit, code) rowsum(y * code, unit) / rowsum(abs(code), unit)
one_sample <- function(x) list(statistic = mean(x) / sd(x) * sqrt(length(x)), parameter = length(x) - 1)
# The largest p of two t tests and of their min F' (Clark, 1973).
joint_p <- function(first, second) {
  f <- c(first$statistic, second$statistic)^2
  df <- c(first$parameter, second$parameter)
  if (min(f) == 0) return(1)
  max(pf(c(f, 1 / sum(1 / f)), 1, c(df, sum(1 / f)^2 / sum(1 / (f^2 * df))), lower.tail = FALSE))
}
varied <- function(unit, sd, code = 1) rnorm(max(unit), 0, sd)[unit] * code
latent_for <- function(mean, sd, observed) {
  z <- qnorm(ppoints(20000))
  uniroot(function(m) base::mean(observed(m + sd * z)) - mean, c(-10, 20))$root
}
report <- function(names, found) cat(paste(names, rowMeans(rbind(found))), sep = "\n")

# Choices: 2 x 2 within people and items. The interaction must hold in log odds too.
d <- expand.grid(item = 1:32, person = 1:32)
cell <- (d$item + d$person) %% 4 + 1
a <- c(-.5, -.5, .5, .5)[cell]; b <- c(-.5, .5, -.5, .5)[cell]
sd <- sqrt(.8^2 + .5^2 + 2 * .6^2 * (1 / 4 + 1 / 4 + 1 / 16))
mu <- sapply(c(.85, .70, .82, .82), latent_for, sd, plogis)[cell]
log_odds_p <- function(y, unit) {
  p <- tapply(y, cell, mean); sign <- c(1, -1, -1, 1)
  influence <- rowsum(sign[cell] * (y - p[cell]) / (256 * p[cell] * (1 - p[cell])), unit)
  2 * pnorm(-abs(sum(sign * qlogis(p))) / sqrt(sum(influence^2)))
}
report(c("choice a", "choice b", "choice ab"), replicate(studies, {
  eta <- mu + varied(d$person, .8) + varied(d$item, .5)
  for (code in list(a, b, a * b)) eta <- eta + varied(d$person, .6, code) + varied(d$item, .6, code)
  y <- rbinom(nrow(d), 1, plogis(eta))
  p <- function(code) joint_p(one_sample(by(y, d$person, code)), one_sample(by(y, d$item, code)))
  c(p(a), p(b), max(p(a * b), log_odds_p(y, d$person), log_odds_p(y, d$item))) < .05
}))

# Reading times: two conditions within both, tested untransformed between 100 and 5,000 ms.
d <- expand.grid(item = 1:24, person = 1:40)
a <- (d$item + d$person) %% 2 - .5
mu <- sapply(c(400, 440), latent_for, sqrt(.35^2 + .1^2 + (.2^2 + .05^2) / 4 + .5^2), exp)[a + 1.5]
report("reading a", replicate(studies, {
  rt <- exp(mu + varied(d$person, .35) + varied(d$item, .1) + varied(d$person, .2, a) +
    varied(d$item, .05, a) + rnorm(nrow(d), 0, .5))
  kept <- rt >= 100 & rt <= 5000
  mean_at <- function(unit, level) by(rt, unit, kept * (a == level))
  test <- function(unit) one_sample(mean_at(unit, .5) - mean_at(unit, -.5))
  joint_p(test(d$person), test(d$item)) < .05
}))

# Ratings: a factor between items, with 12 fillers, tested on each person's z-scores.
d <- expand.grid(item = 1:36, person = 1:20)
a <- rep(c(-.5, .5, 0), each = 12)[d$item]
rated <- function(x) pmin(7, pmax(1, round(x)))
mu <- ifelse(a == 0, latent_for(4, sqrt(4.25), rated),
  sapply(c(3.5, 4.5), latent_for, sqrt(4.25 + 1 / 4), rated)[1 + (a > 0)])
report("rating c", replicate(studies, {
  y <- rated(mu + varied(d$person, 1) + varied(d$item, 1) + varied(d$person, 1, a) +
    rnorm(nrow(d), 0, 1.5))
  z <- scale(matrix(y, 36))
  items <- rowMeans(z)
  by_items <- t.test(items[1:12], items[13:24], var.equal = TRUE)
  joint_p(one_sample(by(c(z), d$person, a)), by_items) < .05
}))
