"""What each column holds, and every layout brought to one tidy shape."""
