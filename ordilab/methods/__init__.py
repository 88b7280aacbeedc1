"""The mathematics: one method a file, with its result type beside it."""
