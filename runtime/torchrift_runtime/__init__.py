"""All that runs inside the target. It observes and never judges, and needs only torch."""
