//! Lists of units: reading them as users save them, and scoring them against a gold list.
