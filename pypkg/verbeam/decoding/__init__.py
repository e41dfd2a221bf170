"""From emissions to spoken words."""
