"""Tables, the report page and export."""
