"""The schema as it is today, a module for each subject. A change needs a migration; a test compares the two."""
