"""The laws of normalizing flows, observed on a user's own."""
