"""The page that `lids report` writes: tables, keys, what is wrong, and what stands out."""
