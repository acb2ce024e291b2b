"""Recognise credentials and personal data in names and text. Knows no table and no store."""
