"""A module for each subject. The app takes `router` from each, and `public` for routes that need no key."""
