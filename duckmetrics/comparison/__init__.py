"""Models judged on common points, and their leaderboard."""
