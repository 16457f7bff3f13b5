"""What a caller asks for: the keywords and the metrics, checked."""
