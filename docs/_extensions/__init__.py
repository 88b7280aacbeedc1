"""Sphinx extensions that build the site from pages that are plain Markdown on a repository host."""
