"""Scoring the rankers against a user's judgments. Nothing here needs the engine."""
