"""A table of forecasts: the parts of its columns, one tidy shape, the calendar, sums, scores."""
