"""Time: steps, absent rows, each forecast's actual, its history and its horizon."""
