"""What a call would read, write and delete, and what it would ask git to do."""
