"""The instruments that every caller shares: values, failures, steps and references."""
