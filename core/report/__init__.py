"""Results as files: tables, an HTML report and a record of how they were made."""
