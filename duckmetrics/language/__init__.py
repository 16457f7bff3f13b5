"""What a metric is written in: expressions, operations, parameters and the registry."""
