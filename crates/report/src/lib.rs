//! The review page: one HTML file that works offline.
