"""Rows in, from files, frames, the hub and named sets."""
