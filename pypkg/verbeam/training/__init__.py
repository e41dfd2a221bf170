"""Making models. Nothing in the runtime imports this package."""
