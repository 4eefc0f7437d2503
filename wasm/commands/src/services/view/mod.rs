//! Gathers files into a page of the viewer.
