"""The steps of project.yml that are not `reegat` commands."""
