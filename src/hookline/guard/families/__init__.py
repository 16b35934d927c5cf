"""The guard's default families. Each module judges one kind of harm."""
