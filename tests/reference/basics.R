source("tests/reference/common.R")
y <- teaching("vare_species")[1:9, c(1:10, 14:16)]
y <- y[, colSums(y) > 0]
standardized <- function(method, ...) unname(as.matrix(decostand(y, method, ...)))

transformed <- list(
  sqrt = unname(as.matrix(sqrt(y))), log1p = unname(as.matrix(log1p(y))), presence = standardized("pa"),
  total = standardized("total"), max = standardized("max"), range = standardized("range"),
  standardize = standardized("standardize"), hellinger = standardized("hellinger"),
  chord = standardized("normalize"), chisq = standardized("chi.square"),
  wisconsin = unname(as.matrix(wisconsin(y))), clr = standardized("clr", pseudocount = 1))

same_name <- c("euclidean", "manhattan", "bray", "kulczynski", "canberra", "horn", "gower", "chord",
               "hellinger", "chisq")
distances <- sapply(same_name, function(index) c(vegdist(y, index)), simplify = FALSE)
idle <- cbind(y, absent = 0, constant = 3)
with_idle_species <- sapply(setdiff(same_name, "chisq"), function(index) c(vegdist(idle, index)), simplify = FALSE)
distances$sorensen <- c(vegdist(y, "bray", binary = TRUE))
distances$jaccard <- c(vegdist(y, "jaccard", binary = TRUE))
distances$ruzicka <- c(vegdist(y, "jaccard"))
distances$aitchison <- c(vegdist(y, "aitchison", pseudocount = 1))

ten <- vegdist(teaching("ten_sites"))
stepped <- list(bound = c(stepacross(ten, trace = FALSE)), short = c(stepacross(ten, toolong = 0.7, trace = FALSE)))

target <- as.matrix(y[, 1:2])
moving <- as.matrix(y[, c(3, 4)])
fitted_by <- function(...) {
  fit <- procrustes(target, moving, ...)
  list(fitted = unname(fit$Yrot), scale = fit$scale, ss = fit$ss, rmse = summary(fit)$rmse,
       residuals = unname(residuals(fit)))
}
procrustes_fits <- list(plain = fitted_by(), unscaled = fitted_by(scale = FALSE), symmetric = fitted_by(symmetric = TRUE))

freeze(list(table = unname(as.matrix(y)), transformed = transformed, distances = distances, stepped = stepped,
            with_idle_species = with_idle_species,
                        procrustes = procrustes_fits), "basics")
