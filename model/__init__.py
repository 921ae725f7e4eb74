"""All that sees or learns. Knows neither Redis nor Flask."""
