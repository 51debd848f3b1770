"""Offline jobs that read the indices, compute, and write scores and verdicts back."""
