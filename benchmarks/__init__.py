"""Speed, detection quality, and the two papers."""
