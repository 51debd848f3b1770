"""Which blogs hold the same posts, and which of them is the original."""
