# Test terms that are constant within plots against the variation between plots, as aov() does with
# Error(plot). adonis2() and anova.cca() would test them against the residual of the sites.
#
# response: a "dist" object, or a fit from cca(), rda() or dbrda().
# reduced, model, full: formulas without the tested terms, with them, and with every later term too.
# interactions: a formula of the later interactions, such as treatment:year, that missing samples unbalance.
test_whole_plots <- function(response, reduced, model, full, data, plots,
                             blocks = rep(1, length(plots)), interactions = ~1, nperm = 999) {
  if (inherits(response, "dist")) response <- dbrda(response ~ 1)
  y <- ordiYbar(response, "initial")
  gram <- if (inherits(response, "dbrda")) y else tcrossprod(y)
  weights <- if (inherits(response, "rda")) rep(1, length(plots)) else response$rowsum

  # Project the response and the predictors on the plot means.
  root_sizes <- sqrt(c(tapply(weights, plots, sum)))
  means <- outer(levels(plots), plots, "==") / root_sizes * rep(sqrt(weights), each = nlevels(plots))
  parts <- lapply(c(reduced, model, full), function(formula) model.matrix(formula, data))
  covariates <- lapply(list_terms(interactions, data), function(term) {
    list(variables = term, columns = center_on_complete_plot(term, plots))
  })
  parts[[1]] <- do.call(cbind, c(parts[1], lapply(covariates, `[[`, "columns")))
  block_columns <- outer(blocks, unique(blocks), "==")

  # Correct the means for the factors that vary within plots, if samples are missing or no residual is left.
  covariates <- c(covariates, lapply(list_terms(reduced, data), function(term) {
    list(variables = term, columns = code_cells(term))
  }))
  factors <- Filter(function(term) {
    !any(sapply(term$variables, is.numeric)) && any(varies_within(term$variables, plots))
  }, covariates)
  is_unbalanced <- any(vapply(factors, function(term) {
    counts <- count_samples(term$variables, plots)
    any(t(counts) != counts[1, ])
  }, TRUE))
  rank <- qr(means %*% (do.call(cbind, c(list(block_columns), parts)) * sqrt(weights)))$rank
  if (length(factors) && (is_unbalanced || rank == nlevels(plots))) {
    columns <- do.call(cbind, lapply(factors, `[[`, "columns")) * sqrt(weights)
    means <- correct_means(means, columns, means %*% (block_columns * sqrt(weights)))
  }
  gram <- means %*% gram %*% t(means)
  average_columns <- function(x) {
    averaged <- means %*% (x * sqrt(weights))
    averaged[, colSums(averaged^2) > 1e-14 * colSums(x^2 * weights), drop = FALSE]
  }
  parts[[1]] <- cbind(block_columns, parts[[1]])
  parts <- lapply(parts, average_columns)

  # Split the model into orthogonal columns for the tested terms and for all others.
  decomposition <- qr(do.call(cbind, parts))
  kept <- seq_len(decomposition$rank)
  is_tested <- rep(1:3, sapply(parts, ncol))[decomposition$pivot[kept]] == 2
  basis <- qr.Q(decomposition)[, kept, drop = FALSE]
  others <- basis[, !is_tested, drop = FALSE]
  tested <- basis[, is_tested, drop = FALSE] / root_sizes
  residual_df <- nlevels(plots) - length(kept)

  compute_inertia <- function(x) sum(diag(qr.fitted(qr(x), gram)))
  other_inertia <- compute_inertia(others)
  compute_f <- function(order) {
    explained <- compute_inertia(cbind(others, tested[order, , drop = FALSE] * root_sizes))
    ((explained - other_inertia) / ncol(tested)) / ((sum(diag(gram)) - explained) / residual_df)
  }
  design <- how(nperm = nperm, minperm = nperm, blocks = factor(blocks[match(levels(plots), plots)]))
  observed <- compute_f(seq_len(nlevels(plots)))
  null <- apply(shuffleSet(nlevels(plots), control = design, quietly = TRUE), 1, compute_f)
  p <- mean(c(observed, null) >= observed - 1e-8)
  data.frame(Df = ncol(tested), ResidualDf = residual_df, F = observed, "Pr(>F)" = p, check.names = FALSE)
}

# Return `means`, which maps sites to plots, without the effects of `columns` as estimated within plots. The
# estimates correlate the errors of the means, so they are whitened.
correct_means <- function(means, columns, block_means) {
  within <- svd(columns - crossprod(means, means %*% columns))
  kept <- within$d > 1e-7 * within$d[1]
  loadings <- t(t(means %*% columns %*% within$v[, kept]) / within$d[kept])
  covariance <- eigen(diag(nrow(means)) + tcrossprod(qr.resid(qr(block_means), loadings)), symmetric = TRUE)
  whitening <- covariance$vectors %*% (t(covariance$vectors) / sqrt(covariance$values))
  whitening %*% (means - loadings %*% t(within$u[, kept]))
}

# Return the columns of an interaction, centred so that they sum to zero in a plot with no missing sample.
center_on_complete_plot <- function(term, plots) {
  varies <- varies_within(term, plots)
  counts <- count_samples(term, plots)
  complete_counts <- apply(counts, 2, function(count) median(count[count > 0]))
  within <- code_cells(term[varies])
  first_rows <- match(colnames(counts), do.call(paste, unname(term[varies])))
  complete_mean <- colSums(within[first_rows, , drop = FALSE] * complete_counts) / sum(complete_counts)
  multiply_columns(code_cells(term[!varies]), sweep(within, 2, complete_mean))
}

# Return the columns of `interactions`, centred over the plots in the plot-level variables not in `tested`.
center_across_plots <- function(interactions, tested, data, plots) {
  columns <- do.call(cbind, lapply(list_terms(interactions, data), function(term) {
    averaged <- !varies_within(term, plots) & !names(term) %in% all.vars(tested)
    if (!any(averaged)) return(NULL)
    between <- code_cells(term[averaged])
    between <- sweep(between, 2, colMeans(between[!duplicated(plots), , drop = FALSE]))
    multiply_columns(between, code_cells(term[!averaged]))
  }))
  within <- svd(resid(lm(columns ~ plots)))  # vegan would permute aliased columns too
  within$u[, within$d > 1e-7 * within$d[1], drop = FALSE]
}

# Return each term of `formula` as a data frame of its variables.
list_terms <- function(formula, data) {
  lapply(strsplit(attr(terms(formula), "term.labels"), ":", fixed = TRUE), function(names) data[names])
}

code_cells <- function(term) {
  model.matrix(reformulate(paste(names(term), collapse = ":"), intercept = FALSE), term)
}

multiply_columns <- function(a, b) do.call(cbind, lapply(seq_len(ncol(a)), function(index) a[, index] * b))

varies_within <- function(term, plots) vapply(term, function(x) any(x != x[match(plots, plots)]), TRUE)

count_samples <- function(term, plots) table(plots, do.call(paste, unname(term[varies_within(term, plots)])))
