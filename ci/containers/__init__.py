"""What the sessions that run containers share."""
