"""Read a file: `formats` gives its lines, `rows` keeps those that are data, and `column_types` types them."""
