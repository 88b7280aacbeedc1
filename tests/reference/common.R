# Shared by the scripts that freeze vegan's answers. Run each from the repository's root:
#   Rscript tests/reference/NAME.R
suppressMessages(library(vegan))

teaching <- function(name) {
  read.csv(file.path("ordilab/datasets/data", paste0(name, ".csv")),
           row.names = 1, check.names = FALSE, stringsAsFactors = TRUE)
}

# Matrices are written row by row, without their labels.
freeze <- function(answers, name) {
  answers$vegan_version <- as.character(packageVersion("vegan"))
  jsonlite::write_json(answers, file.path("tests/reference", paste0(name, ".json")),
                       digits = I(13), auto_unbox = TRUE, na = "null", dataframe = "columns")
}
