"""The runtime: devices, streams, memory and launches, on any back end."""
