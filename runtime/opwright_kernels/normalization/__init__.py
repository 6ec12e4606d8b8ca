"""Batch and local response normalisation."""
