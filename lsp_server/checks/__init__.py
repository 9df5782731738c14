"""Problems: one implementation for the editor and `tare check`."""
