"""Host rank and link farms, for any graph of hosts."""
