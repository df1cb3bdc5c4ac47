"""From a table as another tool wrote it to one row for each case."""
