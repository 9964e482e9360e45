"""The outside world: models and HTTP. Also the template sandbox."""
