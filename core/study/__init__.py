"""From a study as read to the table that an analysis sees: filters, transforms and design."""
