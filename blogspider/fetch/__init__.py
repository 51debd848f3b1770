"""Getting one address safely and politely."""
